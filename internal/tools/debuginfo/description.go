package abi

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// Site is the address of a construct's ident_t. It is parsed only when somebody asks.
type Site HostAddr

// OpenACC is set in the Site of a construct or routine that the user wrote in OpenACC.
const OpenACC Site = 1 << 63

// Address returns where the ident_t is, or 0 for a routine.
func (s Site) Address() HostAddr { return HostAddr(s &^ OpenACC) }

// Name is the address of a list item's description, or 0 in a program built without -g.
type Name HostAddr

// These bits turn the Name of a member into that of the struct around it, or of its whole variable.
const (
	structOf   Name = 1 << 63
	variableOf Name = 1 << 62
)

// Location is a place in the user's source. Its fields are zero when clang recorded none.
type Location struct {
	File, Function string
	Line, Column   int
}

// Variable is a list item as the user wrote it, and where it is declared.
type Variable struct {
	Expression string
	Declared   Location
	Member     string // for a struct that is named after one of its members, that member
}

// sourceOffset is where an ident_t has its description, after four 32-bit fields.
const sourceOffset = 16

// Location returns where the construct is. A site that dlclose has taken away has none.
func (s Site) Location() Location {
	var source [PointerSize]byte
	if s.Address() == 0 || (s.Address()+sourceOffset).Peek(source[:]) < len(source) {
		return Location{}
	}
	return ParseLocation(HostAddr(binary.LittleEndian.Uint64(source[:])).peekDescription())
}

// Variable returns the item's name. A name that dlclose has taken away is empty.
func (n Name) Variable() Variable {
	v := ParseVariable(n.Address().peekDescription())
	if n&structOf != 0 {
		v.Member = v.Expression
	}
	if arrow := strings.LastIndex(v.Member, "->"); arrow >= 0 && !strings.ContainsAny(v.Member[:arrow], "[(*") {
		v.Expression = v.Member[:arrow]
	} else if n != Name(n.Address()) {
		v.Expression = strings.TrimLeft(v.Expression, "(*")
		v.Expression = v.Expression[:strings.IndexAny(v.Expression+".", ".-[)")]
	}
	return v
}

// Address returns where the description is.
func (n Name) Address() HostAddr { return HostAddr(n &^ (structOf | variableOf)) }

// String returns "file:line".
func (l Location) String() string {
	if l.File == "" {
		return "an unknown line"
	}
	return l.File + ":" + strconv.Itoa(l.Line)
}

// ParseLocation reads ";file;function;line;column;;".
func ParseLocation(text string) Location {
	names, line, column := splitPosition(text)
	cut := strings.LastIndexByte(names, ';')
	if cut < 0 || names[:cut] == "unknown" {
		return Location{}
	}
	return Location{File: names[:cut], Function: names[cut+1:], Line: line, Column: column}
}

// ParseVariable reads ";expression;file;line;column;;".
func ParseVariable(text string) Variable {
	names, line, column := splitPosition(text)
	expression, file, found := strings.Cut(names, ";")
	if strings.HasPrefix(names, "/") { // flang puts the file's full path first
		place := ParseLocation(text)
		expression, file = place.Function, place.File
	}
	if !found || file == "unknown" || expression == "unknown" {
		return Variable{}
	}
	return Variable{Expression: expression, Declared: Location{File: file, Line: line, Column: column}}
}

// splitPosition takes the numbers from the right, since a file's name may hold a semicolon.
func splitPosition(text string) (names string, line, column int) {
	fields := strings.Split(strings.TrimSuffix(strings.TrimPrefix(text, ";"), ";;"), ";")
	if len(fields) < 4 {
		return "", 0, 0
	}
	line, _ = strconv.Atoi(fields[len(fields)-2])
	column, _ = strconv.Atoi(fields[len(fields)-1])
	return strings.Join(fields[:len(fields)-2], ";"), line, column
}
