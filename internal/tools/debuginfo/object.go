package debuginfo

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"ferry/internal/core/addr"
	"ferry/internal/host/descriptor"
	"ferry/internal/host/loader"
)

// Object is the symbols and debug information of a program, a library or an x86-64 image. One that
// cannot be read knows no names.
type Object struct {
	name    string
	symbols func() []elf.Symbol // functions and variables, by address

	lock  sync.Mutex
	debug func() *debugInfo // nil without -g
}

const imageName = "the device image"

// Image returns the object in an ELF file's bytes.
func Image(data []byte) *Object {
	file, _ := elf.NewFile(bytes.NewReader(data))
	return newObject(imageName, file)
}

func newObject(name string, file *elf.File) *Object {
	return &Object{
		name:    name,
		symbols: sync.OnceValue(func() []elf.Symbol { return readSymbols(file) }),
		debug:   sync.OnceValue(func() *debugInfo { return readDebugInfo(file) }),
	}
}

var opened sync.Map // loader.Object to func() *Object

// objectAt returns the loaded object that holds an address, and the address as its file has it.
func objectAt(address addr.Host) (*Object, uint64) {
	loaded, found := loader.Holder(address)
	if !found {
		return nil, 0
	}
	open, _ := opened.LoadOrStore(loaded, sync.OnceValue(func() *Object {
		if image := loaded.Bytes(); image != nil {
			file, _ := elf.NewFile(bytes.NewReader(image))
			return newObject(imageName, file)
		}
		path := cmp.Or(loaded.Path, "/proc/self/exe")
		var file *elf.File
		if kept, err := descriptor.Open(path, os.O_RDONLY); err == nil {
			file, _ = elf.NewFile(kept)
		}
		target, _ := os.Readlink(path)
		return newObject(filepath.Base(cmp.Or(target, path)), file)
	}))
	return open.(func() *Object)(), uint64(address - loaded.Bias)
}

// IsLoaded reports whether an address is in the program, a library or an image.
func IsLoaded(address addr.Host) bool {
	_, found := loader.Holder(address)
	return found
}

// InImage reports whether an address is in an image that the cpu device has loaded.
func InImage(address addr.Host) bool {
	loaded, _ := loader.Holder(address)
	return loaded.Bytes() != nil
}

func readSymbols(file *elf.File) []elf.Symbol {
	if file == nil {
		return nil
	}
	all, _ := file.Symbols() // a stripped file has only dynamic ones
	dynamic, _ := file.DynamicSymbols()
	all = slices.DeleteFunc(append(all, dynamic...), func(s elf.Symbol) bool {
		kind := elf.ST_TYPE(s.Info)
		return s.Size == 0 || s.Section == elf.SHN_UNDEF || kind != elf.STT_FUNC && kind != elf.STT_OBJECT
	})
	slices.SortStableFunc(all, func(x, y elf.Symbol) int { return cmp.Compare(x.Value, y.Value) })
	return all
}

func (o *Object) symbolAt(address uint64) (elf.Symbol, bool) {
	all := o.symbols()
	next, _ := slices.BinarySearchFunc(all, address+1, func(s elf.Symbol, a uint64) int { return cmp.Compare(s.Value, a) })
	if next == 0 || address-all[next-1].Value >= all[next-1].Size {
		return elf.Symbol{}, false
	}
	return all[next-1], true
}

// Global returns the name of the global or static variable that holds an address, or "".
func Global(address addr.Host) string {
	if o, inFile := objectAt(address); o != nil {
		if symbol, found := o.symbolAt(inFile); found {
			return Demangle(symbol.Name)
		}
	}
	return ""
}

// debugInfo is an object's DWARF, and what has been learnt from it.
type debugInfo struct {
	*dwarf.Data
	units  []*unit
	shapes map[dwarf.Offset]*shape
}

// unit is one compiled file.
type unit struct {
	entry  *dwarf.Entry
	ranges [][2]uint64
	index  *unitIndex // made when first needed
}

func readDebugInfo(file *elf.File) *debugInfo {
	if file == nil || file.Section(".debug_info") == nil {
		return nil
	}
	data, err := file.DWARF()
	if err != nil {
		return nil
	}
	d := &debugInfo{Data: data, shapes: map[dwarf.Offset]*shape{}}
	reader := data.Reader()
	for entry := next(reader); entry != nil && entry.Tag != 0; entry = next(reader) {
		ranges, _ := data.Ranges(entry)
		d.units = append(d.units, &unit{entry: entry, ranges: ranges})
		reader.SkipChildren()
	}
	return d
}

// next returns nil at the end, and where the DWARF is damaged.
func next(reader *dwarf.Reader) *dwarf.Entry {
	entry, _ := reader.Next()
	return entry
}

func (d *debugInfo) entryAt(offset dwarf.Offset) (*dwarf.Entry, *dwarf.Reader) {
	reader := d.Reader()
	reader.Seek(offset)
	return next(reader), reader
}

// walk visits the entries under the one at offset, each with its depth from 1.
func (d *debugInfo) walk(offset dwarf.Offset, visit func(entry *dwarf.Entry, depth int) (descend bool)) {
	top, reader := d.entryAt(offset)
	for depth := 1; top != nil && top.Children && depth > 0; {
		switch entry := next(reader); {
		case entry == nil:
			return
		case entry.Tag == 0:
			depth--
		case visit(entry, depth) && entry.Children:
			depth++
		default:
			reader.SkipChildren()
		}
	}
}

func attribute[T any](entry *dwarf.Entry, which dwarf.Attr) T {
	value, _ := entry.Val(which).(T)
	return value
}

// inherited returns an attribute of an entry, or of the declaration that it completes.
func inherited[T comparable](d *debugInfo, entry *dwarf.Entry, which dwarf.Attr) (value T) {
	const longestChain = 4 // inlined copy, definition, declaration
	for range longestChain {
		var zero T
		origin := cmp.Or(attribute[dwarf.Offset](entry, dwarf.AttrAbstractOrigin), attribute[dwarf.Offset](entry, dwarf.AttrSpecification))
		if value = attribute[T](entry, which); value != zero || origin == 0 {
			break
		}
		if entry, _ = d.entryAt(origin); entry == nil {
			break
		}
	}
	return value
}

func covers(ranges [][2]uint64, address uint64) bool {
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] != 0 && r[0] <= address && address < r[1] })
}

func (d *debugInfo) unitAt(address uint64) *unit {
	if at := slices.IndexFunc(d.units, func(u *unit) bool { return covers(u.ranges, address) }); at >= 0 {
		return d.units[at]
	}
	return nil
}
