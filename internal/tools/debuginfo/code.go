package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"slices"
	"strings"

	"ferry/internal/core/addr"
)

// Place is where an instruction came from.
type Place struct {
	// Location has no File without -g, and no Function without symbols. For code that was inlined
	// from a system header, it is the user's line that called it.
	Location
	Object string // the file that holds the instruction, or "" if none does
	Symbol string // the function that the linker knows, mangled
	Offset uint64 // in that file, as addr2line takes it
}

// String returns "file:line", or what is known without -g.
func (p Place) String() string {
	switch {
	case p.File != "":
		return p.Location.String()
	case p.Object == "":
		return "an unknown line"
	case p.Function != "":
		return fmt.Sprintf("%s (%s+%#x)", p.Function, p.Object, p.Offset)
	}
	return fmt.Sprintf("%s+%#x", p.Object, p.Offset)
}

// IsSystem reports whether the line belongs to the compiler's or the system's headers.
func (p Place) IsSystem() bool { return isSystemHeader(p.File) }

func isSystemHeader(file string) bool {
	return strings.HasPrefix(file, "/usr/include/") || strings.Contains(file, "/include/c++/") || strings.Contains(file, "/lib/clang/")
}

// Code returns the place of an instruction in this process.
func Code(address addr.Host) Place {
	o, inFile := objectAt(address)
	if o == nil {
		return Place{}
	}
	return o.Code(inFile)
}

// Call returns the place of the call that a return address belongs to.
func Call(returnAddress addr.Host) Place { return Code(returnAddress - 1) }

// Code returns the place of an instruction, by its address less the object's load bias.
func (o *Object) Code(address uint64) Place {
	place := Place{Object: o.name, Offset: address}
	o.lock.Lock()
	defer o.lock.Unlock()
	if d := o.debug(); d != nil {
		place.Location = d.locate(address)
	}
	if symbol, found := o.symbolAt(address); found {
		place.Symbol, place.Function = symbol.Name, cmp.Or(place.Function, Demangle(symbol.Name))
	}
	return place
}

// IsWithin reports whether an instruction belongs to a function, inlined or not, whose mangled name has a prefix.
func (o *Object) IsWithin(address uint64, prefix string) bool {
	o.lock.Lock()
	defer o.lock.Unlock()
	if symbol, found := o.symbolAt(address); found && strings.HasPrefix(symbol.Name, prefix) {
		return true
	}
	d := o.debug()
	if d == nil {
		return false
	}
	u := d.unitAt(address)
	return u != nil && slices.ContainsFunc(d.scopesAt(u, address), func(scope *dwarf.Entry) bool {
		return strings.HasPrefix(d.mangledName(scope), prefix)
	})
}

func (d *debugInfo) mangledName(scope *dwarf.Entry) string {
	return cmp.Or(inherited[string](d, scope, dwarf.AttrLinkageName), inherited[string](d, scope, dwarf.AttrName))
}

func (d *debugInfo) locate(address uint64) Location {
	u := d.unitAt(address)
	if u == nil {
		return Location{}
	}
	lines, _ := d.LineReader(u.entry)
	if lines == nil {
		return Location{}
	}
	at := lineAt(lines, address)
	for _, scope := range slices.Backward(d.scopesAt(u, address)) {
		at.Function = Demangle(d.mangledName(scope))
		file, files := attribute[int64](scope, dwarf.AttrCallFile), lines.Files()
		if scope.Tag != dwarf.TagInlinedSubroutine || at.Line != 0 && !isSystemHeader(at.File) || uint64(file) >= uint64(len(files)) || files[file] == nil {
			break
		}
		at = Location{File: files[file].Name, Line: int(attribute[int64](scope, dwarf.AttrCallLine))}
	}
	if at.Line == 0 {
		at.File = ""
	}
	// A construct's site has the file as the compiler was given it.
	at.File = strings.TrimPrefix(at.File, attribute[string](u.entry, dwarf.AttrCompDir)+"/")
	if "/"+at.File == attribute[string](u.entry, dwarf.AttrName) { // debug/dwarf joins even an absolute name to that folder
		at.File = "/" + at.File
	}
	return at
}

// lineAt reads the whole table, since its sequences come in any order. Code that the optimizer gave
// no line gets the one before it.
func lineAt(lines *dwarf.LineReader, address uint64) Location {
	var row dwarf.LineEntry
	var last Location
	var start uint64
	for lines.Next(&row) == nil {
		if start != 0 && start <= address && address < row.Address {
			return last
		}
		if start = row.Address; row.EndSequence {
			start, last = 0, Location{}
		} else if row.Line != 0 && row.File != nil {
			last = Location{File: row.File.Name, Line: row.Line, Column: row.Column}
		}
	}
	return Location{}
}

// scopesAt returns the function that holds an address, then those inlined there, outermost first.
func (d *debugInfo) scopesAt(u *unit, address uint64) (scopes []*dwarf.Entry) {
	d.walk(u.entry.Offset, func(entry *dwarf.Entry, _ int) bool {
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			return entry.Tag == dwarf.TagNamespace || entry.Tag == dwarf.TagModule || entry.Tag == dwarf.TagLexDwarfBlock
		}
		ranges, _ := d.Ranges(entry)
		if !covers(ranges, address) {
			return false
		}
		scopes = append(scopes, entry)
		return true
	})
	return scopes
}
