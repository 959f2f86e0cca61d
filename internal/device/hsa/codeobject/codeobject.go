// Package codeobject reads what an AMD GPU image says about itself: the processor that it needs,
// and each kernel's arguments and memory (LLVM's AMDGPU guide, "Code Object V5 Metadata").
package codeobject

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"ferry/internal/device/image"
)

// The versions that Ferry runs. ELF's ABI version is two less.
const (
	OldestVersion = 5
	NewestVersion = 6
)

// MaxArgumentBytes is the largest argument block that a kernel may declare.
const MaxArgumentBytes = 1 << 20

// CodeObject is an image's metadata.
type CodeObject struct {
	Version int
	Target  TargetID
	Kernels map[string]*Kernel
}

// Kernel is one kernel's metadata.
type Kernel struct {
	Name, Descriptor string // the symbols of its code and of its descriptor
	Explicit, Hidden []Argument
	ArgumentBytes    uint64
	GroupBytes       uint64 // LDS for each team
	PrivateBytes     uint64 // stack for each thread
	DynamicStack     bool   // recursion or indirect calls need more than PrivateBytes
	MaxThreads       uint64
	VectorRegisters  uint64
}

// Argument is a field of a kernel's argument block.
type Argument struct {
	Kind         string
	Offset, Size uint64
}

// Read returns the metadata of an AMD image.
func Read(from *image.Image) (*CodeObject, error) {
	version := int(from.ELF.ABIVersion) + 2
	if version < OldestVersion || version > NewestVersion {
		return nil, fmt.Errorf("it is an AMD code object of version %d, and Ferry runs versions %d and %d; rebuild with -mcode-object-version=%[2]d",
			version, OldestVersion, NewestVersion)
	}
	for _, segment := range from.ELF.Progs {
		if segment.Type != elf.PT_NOTE {
			continue
		}
		if note := metadataNote(from.Bytes[segment.Off:][:segment.Filesz]); note != nil {
			object, err := parse(note)
			if err != nil {
				return nil, fmt.Errorf("%w (its metadata: %w)", image.ErrTruncated, err)
			}
			object.Version = version
			return object, nil
		}
	}
	return nil, fmt.Errorf("%w (it has no metadata)", image.ErrTruncated)
}

func metadataNote(notes []byte) []byte {
	const headerSize, metadataType = 12, 32
	padded := func(size uint64) uint64 { return (size + 3) &^ 3 }
	for len(notes) >= headerSize {
		nameSize, size := uint64(binary.LittleEndian.Uint32(notes)), uint64(binary.LittleEndian.Uint32(notes[4:]))
		start := headerSize + padded(nameSize)
		if start+size > uint64(len(notes)) {
			break
		}
		if binary.LittleEndian.Uint32(notes[8:]) == metadataType && string(notes[headerSize:][:nameSize]) == "AMDGPU\x00" {
			return notes[start:][:size]
		}
		notes = notes[min(start+padded(size), uint64(len(notes))):]
	}
	return nil
}

func parse(note []byte) (*CodeObject, error) {
	value, err := unpack(note)
	if err != nil {
		return nil, err
	}
	root, _ := value.(table)
	object := &CodeObject{Target: ParseTargetID(field[string](root, "amdhsa.target")), Kernels: map[string]*Kernel{}}
	if object.Target.Processor == "" {
		return nil, errors.New("it names no processor")
	}
	for _, item := range field[[]any](root, "amdhsa.kernels") {
		entry, _ := item.(table)
		kernel, err := parseKernel(entry)
		if err != nil {
			return nil, fmt.Errorf("kernel %q: %w", kernel.Name, err)
		}
		object.Kernels[kernel.Name] = kernel
	}
	return object, nil
}

func parseKernel(entry table) (*Kernel, error) {
	kernel := &Kernel{
		Name:            field[string](entry, ".name"),
		Descriptor:      field[string](entry, ".symbol"),
		ArgumentBytes:   field[uint64](entry, ".kernarg_segment_size"),
		GroupBytes:      field[uint64](entry, ".group_segment_fixed_size"),
		PrivateBytes:    field[uint64](entry, ".private_segment_fixed_size"),
		DynamicStack:    field[bool](entry, ".uses_dynamic_stack"),
		MaxThreads:      field[uint64](entry, ".max_flat_workgroup_size"),
		VectorRegisters: field[uint64](entry, ".vgpr_count"),
	}
	if kernel.ArgumentBytes > MaxArgumentBytes {
		return kernel, fmt.Errorf("its arguments take more than %d bytes", MaxArgumentBytes)
	}
	for _, item := range field[[]any](entry, ".args") {
		entry, _ := item.(table)
		argument := Argument{field[string](entry, ".value_kind"), field[uint64](entry, ".offset"), field[uint64](entry, ".size")}
		switch {
		case argument.Offset > kernel.ArgumentBytes || argument.Size > kernel.ArgumentBytes-argument.Offset:
			return kernel, errors.New("an argument lies outside the argument block")
		case strings.HasPrefix(argument.Kind, "hidden_"):
			kernel.Hidden = append(kernel.Hidden, argument)
		default:
			kernel.Explicit = append(kernel.Explicit, argument)
		}
	}
	return kernel, nil
}
