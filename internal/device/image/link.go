package image

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"
)

// Reference is a word of an x86-64 image that the loader fills with the address of another file's symbol.
type Reference struct {
	Name     string
	Slot     uint64 // the word's address in the image
	Addend   int64
	Optional bool // the code allows for a symbol that nothing defines

	symbol int // its place in the table of dynamic symbols
}

// References returns what an x86-64 image takes from other files. The caller must not change the slice.
func (i *Image) References() []Reference { return i.references() }

func (i *Image) readReferences() (references []Reference) {
	if i.Target != X86 {
		return nil
	}
	symbols, _ := i.ELF.DynamicSymbols() // without any, it takes nothing
	for _, r := range i.relocations() {
		kind, number := elf.R_X86_64(elf.R_TYPE64(r.Info)), int(elf.R_SYM64(r.Info))
		isAddress := kind == elf.R_X86_64_JMP_SLOT || kind == elf.R_X86_64_GLOB_DAT || kind == elf.R_X86_64_64
		if !isAddress || number < 1 || number > len(symbols) || symbols[number-1].Section != elf.SHN_UNDEF {
			continue
		}
		symbol := symbols[number-1]
		references = append(references, Reference{symbol.Name, r.Off, r.Addend, elf.ST_BIND(symbol.Info) == elf.STB_WEAK, number})
	}
	return references
}

// Names returns the variables that the image defines, and the symbols that an x86-64 image takes from other
// files. Unlike its symbols and references, they are known of bitcode too.
func (i *Image) Names() (variables, foreign []string) {
	if code := i.Bitcode; code != nil && i.Target == X86 {
		return code.variables, code.undefined
	} else if code != nil {
		return code.variables, nil
	}
	for name := range i.Symbols() {
		if i.IsVariable(name) {
			variables = append(variables, name)
		}
	}
	for _, reference := range i.References() {
		foreign = append(foreign, reference.Name)
	}
	return variables, foreign
}

// relocations returns those that the loader applies.
func (i *Image) relocations() (all []elf.Rela64) {
	for _, section := range i.ELF.Sections {
		if section.Type == elf.SHT_RELA && section.Flags&elf.SHF_ALLOC != 0 {
			all = append(all, records[elf.Rela64](i.bytesOf(section))...)
		}
	}
	return all
}

func (i *Image) bytesOf(section *elf.Section) []byte {
	return i.Bytes[section.Offset:][:section.FileSize]
}

func records[T any](data []byte) []T {
	all := make([]T, len(data)/int(unsafe.Sizeof(*new(T))))
	_, _ = binary.Decode(data, binary.LittleEndian, all) // data is long enough
	return all
}

// Exports reports whether other images may refer to a symbol of this one. Clang hides every device
// function, so a local one counts.
func (i *Image) Exports(name string) bool {
	symbol, found := i.Symbols()[name]
	return found && (elf.ST_BIND(symbol.Info) != elf.STB_LOCAL || elf.ST_TYPE(symbol.Info) == elf.STT_FUNC)
}

// IsVariable reports whether a symbol is data that kernels may write.
func (i *Image) IsVariable(name string) bool {
	symbol, found := i.Symbols()[name]
	if !found || symbol.Size == 0 || int(symbol.Section) >= len(i.ELF.Sections) {
		return false
	}
	section := i.ELF.Sections[symbol.Section]
	return section.Flags&(elf.SHF_WRITE|elf.SHF_TLS) == elf.SHF_WRITE && section.Name != ".data.rel.ro"
}

// IsInlineStatic reports whether a symbol is a static variable of an inline function or its guard, which
// the image does not hide. A GPU's image does not tell such a variable from a constant, so it has none.
func (i *Image) IsInlineStatic(name string) bool {
	return i.Target == X86 && (strings.HasPrefix(name, "_ZZ") || strings.HasPrefix(name, "_ZGVZ")) &&
		elf.ST_BIND(i.Symbols()[name].Info) == elf.STB_WEAK && i.IsVariable(name)
}

// Constructors returns the addresses of the words that point to an x86-64 image's constructors, in order.
func (i *Image) Constructors() (slots []uint64) {
	first, _ := i.ELF.DynValue(elf.DT_INIT_ARRAY) // an image that has no such table has no constructor
	size, _ := i.ELF.DynValue(elf.DT_INIT_ARRAYSZ)
	for at := uint64(0); len(first) > 0 && len(size) > 0 && at < min(size[0], uint64(len(i.Bytes))); at += 8 {
		slots = append(slots, first[0]+at)
	}
	return slots
}

// CanDoWithout reports whether Unlinked can leave out a library. The loader insists on one whose
// versions the image names.
func (i *Image) CanDoWithout(library string) bool {
	versioned, _ := i.ELF.DynamicVersionNeeds() // an image may need no versions
	return !slices.ContainsFunc(versioned, func(v elf.DynamicVersionNeed) bool { return v.Name == library })
}

// HasOnItsPath reports whether a library is in one of the folders that the image tells the loader to search.
func (i *Image) HasOnItsPath(library string) bool {
	current, _ := i.ELF.DynString(elf.DT_RUNPATH) // an image may have neither
	older, _ := i.ELF.DynString(elf.DT_RPATH)
	return slices.ContainsFunc(filepath.SplitList(strings.Join(append(current, older...), ":")), func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, library))
		return err == nil
	})
}

// Unlinked returns the bytes of an x86-64 image, changed so that the loader runs no constructor and
// leaves null a reference that it cannot resolve. Both must wait until the image is linked to others.
// The loader does not look for the libraries in without.
func (i *Image) Unlinked(without ...string) []byte {
	changed := bytes.Clone(i.Bytes)
	if dynamic := i.ELF.SectionByType(elf.SHT_DYNAMIC); dynamic != nil {
		needed, _ := i.ELF.ImportedLibraries() // in the order of their tags
		tags := records[elf.Dyn64](i.bytesOf(dynamic))
		for n, tag := range tags {
			switch kind := elf.DynTag(tag.Tag); {
			case kind == elf.DT_INIT_ARRAYSZ:
				tags[n].Val = 0
			case kind == elf.DT_NEEDED && len(needed) > 0:
				if slices.Contains(without, needed[0]) {
					tags[n] = elf.Dyn64{Tag: int64(elf.DT_DEBUG)} // which means nothing in a library
				}
				needed = needed[1:]
			}
		}
		_, _ = binary.Encode(changed[dynamic.Offset:], binary.LittleEndian, tags) // they came from there
	}
	for _, r := range i.References() {
		info := &changed[i.ELF.SectionByType(elf.SHT_DYNSYM).Offset:][uintptr(r.symbol)*elf.Sym64Size+unsafe.Offsetof(elf.Sym64{}.Info)]
		*info = elf.ST_INFO(elf.STB_WEAK, elf.ST_TYPE(*info))
	}
	return changed
}
