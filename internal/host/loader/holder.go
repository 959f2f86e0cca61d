package loader

/*
#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>
#include <sys/auxv.h>

typedef struct {
  uintptr_t address, bias;
  const char *path;
  int constant;
} holder;

static int visit(struct dl_phdr_info *object, size_t size, void *data) {
  holder *wanted = data;
  for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
    if ((segment->p_type == PT_LOAD || segment->p_type == PT_GNU_RELRO) &&
        wanted->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
      wanted->bias = object->dlpi_addr, wanted->path = object->dlpi_name;
      wanted->constant |= segment->p_type == PT_GNU_RELRO || !(segment->p_flags & PF_W);
    }
  return wanted->path != NULL;
}

static holder holder_of(uintptr_t address) {
  holder wanted = {address};
  dl_iterate_phdr(visit, &wanted);
  return wanted;
}
*/
import "C"

import (
	"cmp"
	"debug/elf"
	"slices"

	"ferry/internal/core/addr"
)

// Holder returns the Path and Bias of the object that holds an address. Unlike the rest of the
// package it does not wait for a dlopen, whose constructors may be what has hung.
func Holder(address addr.Host) (Object, bool) {
	found := C.holder_of(C.uintptr_t(address))
	return Object{Path: C.GoString(found.path), Bias: addr.Host(found.bias)}, found.path != nil
}

// IsConstant reports whether an address is in the read-only part of an object. It does not wait either.
func IsConstant(address addr.Host) bool { return C.holder_of(C.uintptr_t(address)).constant != 0 }

// InProgram returns the address of a symbol of the program itself, exported or not, or 0. It does not wait either.
func InProgram(name string) addr.Host {
	program, _ := Holder(addr.Host(C.getauxval(C.AT_ENTRY)))
	file, err := elf.Open(cmp.Or(program.Path, "/proc/self/exe"))
	if err != nil {
		return 0
	}
	defer file.Close()
	symbols, _ := file.Symbols() // a stripped program has none
	if at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name && s.Section != elf.SHN_UNDEF }); at >= 0 {
		return program.Bias + addr.Host(symbols[at].Value)
	}
	return 0
}
