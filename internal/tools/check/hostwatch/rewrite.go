package hostwatch

// #include "marks.h"
import "C"

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	"ferry/internal/host/loader"
	"ferry/internal/tools/check/instrument"
	"ferry/internal/tools/debuginfo"
)

var copies sync.Map // loader.Object to *copied

type copied struct {
	instrument.Origins
	begin     addr.Host
	signature []byte // the first of the original's bytes, as they were left
}

func pathOf(o loader.Object) string {
	path, _ := filepath.EvalSymlinks(cmp.Or(o.Path, "/proc/self/exe")) // opening it reports a failure
	return path
}

// Original returns the instruction that an address stands for, which is itself unless it is in a copy.
func Original(address addr.Host) addr.Host {
	for _, c := range copies.Range {
		address = addr.Host(c.(*copied).Original(uint64(address)))
	}
	return address
}

func memory(address, size uint64) []byte { return addr.Host(address).Bytes(uintptr(size)) }

// rewrite makes a loaded file's code probe its accesses, unless it does already.
func rewrite(o loader.Object) error {
	if done, is := copies.Load(o); is && bytes.Equal(done.(*copied).begin.Bytes(uintptr(len(done.(*copied).signature))), done.(*copied).signature) {
		return nil // else another has been loaded in its place
	}
	file, err := elf.Open(cmp.Or(o.Path, "/proc/self/exe"))
	if err != nil {
		return err
	}
	defer file.Close()
	symbols, _ := file.DynamicSymbols() // it may have none
	if slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "malloc" && s.Section != elf.SHN_UNDEF }) {
		return errors.New("it has a malloc of its own, as a sanitizer does, which Ferry's threads may be running")
	}
	code, err := instrument.DecodeHost(file, uint64(o.Bias), memory)
	if err != nil {
		return err
	}
	begin, end := code.Bounds()
	var atomics debuginfo.Atomics
	if slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "__kmpc_fork_call" }) {
		atomics = debuginfo.Loaded(addr.Host(begin)).Atomics()
	}
	room, err := reserveNear(file, o.Bias, code.Room())
	if err != nil {
		return err
	}
	offset := int32(C.host_thread_offset())
	made, err := code.Copy(uint64(addr.Of(&room[0])), memory(begin, end-begin), instrument.Host{
		Summary: uint64(addr.Of(state.summary)), SlowPath: uint64(C.host_slow_path()), AddressBits: C.ADDRESS_BITS, UnitBits: C.UNIT_BITS,
		StackMark: offset + int32(unsafe.Offsetof(C.host_thread{}.stack_mark)), HasSynced: offset + int32(unsafe.Offsetof(C.host_thread{}.has_synced)),
	}, atomics)
	if err != nil {
		return err
	}
	copy(room[:len(made.Code)], made.Code)
	if err := unix.Mprotect(room, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return err
	}
	const signatureBytes = 256
	copies.Store(o, &copied{made.Origins, addr.Host(begin), bytes.Clone(made.Original[:min(len(made.Original), signatureBytes)])})
	return loader.Patch(addr.Host(begin), made.Original)
}

// reserveNear maps memory from which an instruction can reach all of a file. It prefers the addresses below the file,
// since the heap and the stack grow into those above.
func reserveNear(file *elf.File, bias addr.Host, size uint64) ([]byte, error) {
	const page, lowest = 4096, 1 << 16
	begin, end := uint64(math.MaxUint64), uint64(0)
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD {
			begin, end = min(begin, uint64(bias)+segment.Vaddr), max(end, uint64(bias)+segment.Vaddr+segment.Memsz)
		}
	}
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return nil, err
	}
	var below, above []uint64
	free := max(end, math.MaxInt32+lowest) - math.MaxInt32 + page
	for line := range strings.Lines(string(maps)) {
		var from, to uint64
		_, _ = fmt.Sscanf(line, "%x-%x", &from, &to) // the kernel writes each line so
		switch last := min(from, begin+math.MaxInt32) &^ (page - 1); {
		case last < free+size+page:
		case last <= begin:
			below = append(below, last-size)
		case strings.HasSuffix(line, "[stack]\n"):
			above = append(above, free)
		default:
			above = append(above, last-size)
		}
		free = max(free, to)
	}
	slices.Reverse(below)
	for _, place := range append(below, above...) {
		const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | unix.MAP_FIXED_NOREPLACE
		if _, err := unix.MmapPtr(-1, 0, addr.Host(place).Pointer(), uintptr(size), unix.PROT_READ|unix.PROT_WRITE, flags); err == nil {
			return memory(place, size), nil
		}
	}
	return nil, errors.New("there are no free addresses within 2 GiB of its code and variables")
}
