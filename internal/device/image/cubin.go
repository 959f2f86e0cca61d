package image

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
	"strings"
)

// A kernel's section of attributes is records of a format, a name, and 16 bits: the value, or the
// length of what follows.
const (
	attributeHeader = 4
	hasPayload      = 4
	parameterSize   = 0x19
)

// ParameterBytes returns where an NVIDIA kernel's last parameter ends, or 0 if the image does not say.
func (i *Image) ParameterBytes(kernel string) uintptr {
	section := i.ELF.Section(".nv.info." + kernel)
	if section == nil || section.ReaderAt == nil {
		return 0
	}
	records, _ := io.ReadAll(io.NewSectionReader(section, 0, int64(len(i.Bytes)))) // a damaged section says less
	for len(records) >= attributeHeader {
		value, length := int(binary.LittleEndian.Uint16(records[2:])), attributeHeader
		if records[0] == hasPayload {
			length += value
		} else if records[1] == parameterSize {
			return uintptr(value)
		}
		records = records[min(length, len(records)):]
	}
	return 0
}

// The globals through which LLVM's C library for GPUs calls the host.
const (
	RPCClient  = "__llvm_rpc_client"
	RPCPointer = "__llvm_libc_rpc_client" // LLVM 19's: a pointer to the client
)

// Mentions reports whether an NVIDIA image's code or data holds the address of one of its globals.
func (i *Image) Mentions(name string) bool {
	if _, defined := i.Symbols()[name]; !defined {
		return false
	}
	symbols, _ := i.ELF.Symbols() // they leave out the first, which is null
	index := uint32(slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name }) + 1)
	for _, section := range i.ELF.Sections {
		size := map[elf.SectionType]int{elf.SHT_REL: binary.Size(elf.Rel64{}), elf.SHT_RELA: binary.Size(elf.Rela64{})}[section.Type]
		if size == 0 || strings.Contains(section.Name, "debug") {
			continue
		}
		for records := i.Bytes[section.Offset:][:section.FileSize]; len(records) >= size; records = records[size:] {
			if elf.R_SYM64(binary.LittleEndian.Uint64(records[8:])) == index {
				return true
			}
		}
	}
	return false
}
