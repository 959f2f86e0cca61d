package loader

import (
	"debug/elf"
	"iter"
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"

	"ferry/internal/core/addr"
)

// Rebind makes the object's calls to the named imports go to other functions. Nothing else in the
// process is affected, and it works whatever the order in which libraries were linked.
func (o Object) Rebind(replacements map[string]addr.Host) error {
	for name, relocation := range o.imports() {
		if replacement, wanted := replacements[name]; wanted {
			if err := o.Store(o.Bias+addr.Host(relocation.Off), replacement); err != nil {
				return err
			}
		}
	}
	return nil
}

// imports yields the slots of the object's global offset table, with their symbols' names.
func (o Object) imports() iter.Seq2[string, elf.Rela64] {
	tags := map[elf.DynTag]uint64{}
	for at := o.dynamic; addr.At[elf.Dyn64](at).Tag != int64(elf.DT_NULL); at += addr.Host(unsafe.Sizeof(elf.Dyn64{})) {
		tags[elf.DynTag(addr.At[elf.Dyn64](at).Tag)] = addr.At[elf.Dyn64](at).Val
	}
	names, symbols := addr.Host(tags[elf.DT_STRTAB]), addr.Host(tags[elf.DT_SYMTAB])
	return func(yield func(string, elf.Rela64) bool) {
		for table, size := range map[elf.DynTag]elf.DynTag{elf.DT_JMPREL: elf.DT_PLTRELSZ, elf.DT_RELA: elf.DT_RELASZ} {
			count := int(uintptr(tags[size]) / unsafe.Sizeof(elf.Rela64{}))
			for _, relocation := range addr.Array[elf.Rela64](addr.Host(tags[table]), count) {
				if kind := elf.R_X86_64(elf.R_TYPE64(relocation.Info)); kind != elf.R_X86_64_JMP_SLOT && kind != elf.R_X86_64_GLOB_DAT {
					continue
				}
				symbol := addr.At[elf.Sym64](symbols + addr.Host(elf.R_SYM64(relocation.Info))*elf.Sym64Size)
				if !yield((names + addr.Host(symbol.Name)).Text(), relocation) {
					return
				}
			}
		}
	}
}

// Store writes a word that the loader has filled in, even if it has since made it read-only.
func (o Object) Store(slot, value addr.Host) error {
	pageSize := addr.Host(os.Getpagesize())
	page := slot &^ (pageSize - 1)
	if !o.isSealed(page, pageSize) {
		addr.At[atomic.Uintptr](slot).Store(uintptr(value))
		return nil
	}
	if err := syscall.Mprotect(page.Bytes(uintptr(pageSize)), syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		return err
	}
	addr.At[atomic.Uintptr](slot).Store(uintptr(value))
	return syscall.Mprotect(page.Bytes(uintptr(pageSize)), syscall.PROT_READ)
}

// Patch overwrites loaded code that no thread is running.
func Patch(address addr.Host, code []byte) error {
	page := address &^ addr.Host(os.Getpagesize()-1)
	pages := page.Bytes(uintptr(address-page) + uintptr(len(code)))
	if err := syscall.Mprotect(pages, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		return err
	}
	copy(pages[address-page:], code)
	return syscall.Mprotect(pages, syscall.PROT_READ|syscall.PROT_EXEC)
}

// isSealed reports whether the loader made a page read-only after relocating it.
func (o Object) isSealed(page, pageSize addr.Host) bool {
	header := addr.At[elf.Header64](o.header)
	for _, segment := range addr.Array[elf.Prog64](o.header+addr.Host(header.Phoff), int(header.Phnum)) {
		begin := o.Bias + addr.Host(segment.Vaddr)
		if elf.ProgType(segment.Type) == elf.PT_GNU_RELRO && begin < page+pageSize && page+pageSize <= begin+addr.Host(segment.Memsz) {
			return true
		}
	}
	return false
}
