package debuginfo

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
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

// SourceOffset is where a site, which is an ident_t of LLVM's, has its description, after four 32-bit fields.
const SourceOffset = 16

// Locate returns where a construct is. A site that dlclose has taken away has none.
func Locate(s request.Site) Location {
	var source [addr.PointerSize]byte
	if s.Address() == 0 || (s.Address()+SourceOffset).Peek(source[:]) < len(source) {
		return Location{}
	}
	return ParseLocation(peekDescription(addr.Host(binary.LittleEndian.Uint64(source[:]))))
}

// VariableOf returns an item's name. A name that dlclose has taken away is empty.
func VariableOf(n request.Name) Variable {
	v := ParseVariable(peekDescription(n.Address()))
	if n&request.StructOf != 0 {
		v.Member = v.Expression
	}
	if arrow := strings.LastIndex(v.Member, "->"); arrow >= 0 && !strings.ContainsAny(v.Member[:arrow], "[(*") {
		v.Expression = v.Member[:arrow]
	} else if n != request.Name(n.Address()) {
		v.Expression = strings.TrimLeft(v.Expression, "(*")
		v.Expression = v.Expression[:strings.IndexAny(v.Expression+".", ".-[)")]
	}
	return v
}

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

const (
	pageBytes = 4096
	// longestText bounds a description: clang's hold a path and a function's name.
	longestText = 64 << 10
)

// peekDescription returns the ";...;;" at a, or "" if dlclose has taken it away.
func peekDescription(a addr.Host) string {
	var text []byte
	for a != 0 && len(text) < longestText {
		page := make([]byte, pageBytes-(int(a)+len(text))%pageBytes)
		if (a + addr.Host(len(text))).Peek(page) < len(page) {
			break
		}
		part, _, ended := bytes.Cut(page, []byte{0})
		if text = append(text, part...); ended {
			if bytes.HasPrefix(text, []byte(";")) && bytes.HasSuffix(text, []byte(";;")) {
				return string(text)
			}
			break
		}
	}
	return ""
}
