package llvm

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/device/image"
)

func cString(t *testing.T, text string) addr.Host {
	bytes := append([]byte(text), 0)
	t.Cleanup(func() { runtime.KeepAlive(bytes) })
	return addr.Of(&bytes[0])
}

func entriesOf[T any](records []T) ([]request.Entry, error) {
	defer runtime.KeepAlive(records)
	begin := addr.Of(&records[0])
	return (&Descriptor{entriesBegin: begin, entriesEnd: begin + addr.Host(uintptr(len(records))*unsafe.Sizeof(records[0]))}).Entries()
}

func TestBothLayoutsGiveTheSameEntriesInAnyOrder(t *testing.T) {
	want := []request.Entry{
		{Kind: request.RequiresEntry, Requires: request.UnifiedSharedMemory},
		{Kind: request.KernelEntry, Address: 0x1000, Name: "kernel"},
		{Kind: request.GlobalEntry, Address: 0x2000, Name: "global", Size: requiresFlag},
		{Kind: request.IndirectEntry, Address: 0x3000, Name: "function", Size: addr.PointerSize},
	}
	flags := map[request.EntryKind]uint32{request.RequiresEntry: requiresFlag, request.IndirectEntry: indirectFlag}
	for range want {
		want = append(want[1:], want[0])
		var short []shortEntry
		long := []longEntry{{version: longEntryVersion, language: languageOpenMP + 1, address: 0x4000}} // CUDA's
		for _, e := range want {
			name := cString(t, e.Name)
			short = append(short, shortEntry{e.Address, name, e.Size, flags[e.Kind], uint32(e.Requires)})
			long = append(long, longEntry{
				version: longEntryVersion, language: languageOpenMP, flags: flags[e.Kind], address: e.Address, name: name, size: e.Size, data: uint64(e.Requires),
			})
		}
		if got, err := entriesOf(short); err != nil || !slices.Equal(got, want) {
			t.Errorf("short entries gave %v, %v; want %v", got, err, want)
		}
		if got, err := entriesOf(long); err != nil || !slices.Equal(got, want) {
			t.Errorf("long entries gave %v, %v; want %v", got, err, want)
		}
	}
}

func TestAnUnknownVersionOfEntriesIsAnError(t *testing.T) {
	_, err := entriesOf([]longEntry{{version: 2, language: languageOpenMP, address: 0x1000}})
	if unknown, is := errors.AsType[*image.VersionError](err); !is || unknown.Version != 2 {
		t.Errorf("got %v", err)
	}
}
