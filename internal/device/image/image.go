// Package image reads device images: what they run on, and the kernels and globals in them.
//
// An image is the code and data that a compiler made for one kind of device, and embedded in a program or
// library.
package image

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Target is a family of processors.
type Target string

// The targets that Ferry has devices for.
const (
	X86    Target = "x86-64"
	NVIDIA Target = "nvptx64"
	AMD    Target = "amdgcn"
)

// Image is one ELF file of device code, or bitcode from which package jit makes one.
type Image struct {
	Target Target
	Arch   string // such as "sm_90" or "gfx90a"; empty for x86-64
	Flags  uint32 // the ELF header's e_flags
	Bytes  []byte
	ELF    *elf.File // empty for bitcode

	Bitcode *Bitcode // nil for an ELF file

	symbols    func() map[string]elf.Symbol
	references func() []Reference
	uses       func() uses
}

// ErrTruncated says that bytes are not a whole image.
var ErrTruncated = errors.New("it is truncated or damaged; rebuild the program")

const (
	bitcodeMagic  = "BC\xc0\xde"
	versionOffset = 20
	flagsOffset   = 48
)

// Parse reads an image. It keeps data.
func Parse(data []byte) (*Image, error) {
	if bytes.HasPrefix(data, []byte(bitcodeMagic)) {
		return parseBitcode(data)
	}
	file, err := elf.NewFile(standardVersion(data))
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrTruncated, err)
	}
	if file.Class != elf.ELFCLASS64 || !fits(file, uint64(len(data))) {
		return nil, ErrTruncated
	}
	image := &Image{Bytes: data, ELF: file, Flags: binary.LittleEndian.Uint32(data[flagsOffset:])}
	image.Target, image.Arch = identify(file, image.Flags)
	return newImage(image), nil
}

func newImage(image *Image) *Image {
	image.symbols, image.references = sync.OnceValue(image.readSymbols), sync.OnceValue(image.readReferences)
	image.uses = sync.OnceValue(image.readUses)
	return image
}

// standardVersion reads an ELF file as if its e_version were 1, which is all that debug/elf accepts.
// NVIDIA puts the toolkit's version there.
type standardVersion []byte

func (s standardVersion) ReadAt(into []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(s).ReadAt(into, offset)
	if offset == 0 && n >= versionOffset+4 {
		binary.LittleEndian.PutUint32(into[versionOffset:], uint32(elf.EV_CURRENT))
	}
	return n, err
}

func fits(file *elf.File, size uint64) bool {
	within := func(offset, length uint64) bool { return offset <= size && length <= size-offset }
	for _, segment := range file.Progs {
		if !within(segment.Off, segment.Filesz) {
			return false
		}
	}
	for _, section := range file.Sections {
		if hasBytes(section) && !within(section.Offset, section.FileSize) {
			return false
		}
	}
	return true
}

// hasBytes excludes NVIDIA's own section types, some of which take no room in the file.
func hasBytes(section *elf.Section) bool {
	return section.Type != elf.SHT_NOBITS && section.Type < elf.SHT_LOPROC
}

// String names what the image was built for.
func (i *Image) String() string {
	name := cmp.Or(i.Arch, string(i.Target))
	if i.Bitcode != nil {
		return name + " bitcode"
	}
	return name
}

// Symbols returns the image's defined symbols by name. The caller must not change the map.
func (i *Image) Symbols() map[string]elf.Symbol { return i.symbols() }

func (i *Image) readSymbols() map[string]elf.Symbol {
	static, _ := i.ELF.Symbols() // a stripped image has only the other table
	dynamic, _ := i.ELF.DynamicSymbols()
	symbols := make(map[string]elf.Symbol, len(static))
	for _, symbol := range append(static, dynamic...) {
		if symbol.Section != elf.SHN_UNDEF {
			symbols[symbol.Name] = symbol
		}
	}
	return symbols
}

// Imports reports whether a GPU image leaves a function for its driver to supply.
func (i *Image) Imports(name string) bool {
	symbols, _ := i.ELF.Symbols() // an image without the table imports nothing
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Section == elf.SHN_UNDEF && s.Name == name })
}

// Contents returns the initial value of a global, if the image stores one.
func (i *Image) Contents(name string) ([]byte, bool) {
	symbol, found := i.Symbols()[name]
	if !found || int(symbol.Section) >= len(i.ELF.Sections) {
		return nil, false
	}
	section := i.ELF.Sections[symbol.Section]
	offset := symbol.Value - section.Addr
	if !hasBytes(section) || offset > section.FileSize || symbol.Size > section.FileSize-offset {
		return nil, false
	}
	return i.Bytes[section.Offset+offset:][:symbol.Size], true
}

// VersionError says that a program's compiler used a layout that Ferry does not know.
type VersionError struct {
	What    string
	Version uint32
}

func (e *VersionError) Error() string {
	return fmt.Sprintf("unknown ABI version %d of %s; Ferry runs programs from clang %s", e.Version, e.What, knownVersions())
}
