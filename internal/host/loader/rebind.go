package loader

import (
	"debug/elf"
	"iter"
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"

	"ferry/internal/abi"
)

// Rebind makes the object's calls to the named imports go to other functions. Nothing else in the
// process is affected, and it works whatever the order in which libraries were linked.
func (o Object) Rebind(replacements map[string]abi.HostAddr) error {
	for name, relocation := range o.imports() {
		if replacement, wanted := replacements[name]; wanted {
			if err := o.Store(o.Bias+abi.HostAddr(relocation.Off), replacement); err != nil {
				return err
			}
		}
	}
	return nil
}

// imports yields the slots of the object's global offset table, with their symbols' names.
func (o Object) imports() iter.Seq2[string, elf.Rela64] {
	tags := map[elf.DynTag]uint64{}
	for at := o.dynamic; abi.At[elf.Dyn64](at).Tag != int64(elf.DT_NULL); at += abi.HostAddr(unsafe.Sizeof(elf.Dyn64{})) {
		tags[elf.DynTag(abi.At[elf.Dyn64](at).Tag)] = abi.At[elf.Dyn64](at).Val
	}
	names, symbols := abi.HostAddr(tags[elf.DT_STRTAB]), abi.HostAddr(tags[elf.DT_SYMTAB])
	return func(yield func(string, elf.Rela64) bool) {
		for table, size := range map[elf.DynTag]elf.DynTag{elf.DT_JMPREL: elf.DT_PLTRELSZ, elf.DT_RELA: elf.DT_RELASZ} {
			count := int(uintptr(tags[size]) / unsafe.Sizeof(elf.Rela64{}))
			for _, relocation := range abi.Array[elf.Rela64](abi.HostAddr(tags[table]), count) {
				if kind := elf.R_X86_64(elf.R_TYPE64(relocation.Info)); kind != elf.R_X86_64_JMP_SLOT && kind != elf.R_X86_64_GLOB_DAT {
					continue
				}
				symbol := abi.At[elf.Sym64](symbols + abi.HostAddr(elf.R_SYM64(relocation.Info))*elf.Sym64Size)
				if !yield((names + abi.HostAddr(symbol.Name)).Text(), relocation) {
					return
				}
			}
		}
	}
}

// Store writes a word that the loader has filled in, even if it has since made it read-only.
func (o Object) Store(slot, value abi.HostAddr) error {
	pageSize := abi.HostAddr(os.Getpagesize())
	page := slot &^ (pageSize - 1)
	if !o.isSealed(page, pageSize) {
		abi.At[atomic.Uintptr](slot).Store(uintptr(value))
		return nil
	}
	if err := syscall.Mprotect(page.Bytes(uintptr(pageSize)), syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		return err
	}
	abi.At[atomic.Uintptr](slot).Store(uintptr(value))
	return syscall.Mprotect(page.Bytes(uintptr(pageSize)), syscall.PROT_READ)
}

// Patch overwrites loaded code that no thread is running.
func Patch(address abi.HostAddr, code []byte) error {
	page := address &^ abi.HostAddr(os.Getpagesize()-1)
	pages := page.Bytes(uintptr(address-page) + uintptr(len(code)))
	if err := syscall.Mprotect(pages, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		return err
	}
	copy(pages[address-page:], code)
	return syscall.Mprotect(pages, syscall.PROT_READ|syscall.PROT_EXEC)
}

// isSealed reports whether the loader made a page read-only after relocating it.
func (o Object) isSealed(page, pageSize abi.HostAddr) bool {
	header := abi.At[elf.Header64](o.header)
	for _, segment := range abi.Array[elf.Prog64](o.header+abi.HostAddr(header.Phoff), int(header.Phnum)) {
		begin := o.Bias + abi.HostAddr(segment.Vaddr)
		if elf.ProgType(segment.Type) == elf.PT_GNU_RELRO && begin < page+pageSize && page+pageSize <= begin+abi.HostAddr(segment.Memsz) {
			return true
		}
	}
	return false
}
