package llvm

import (
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"ferry/internal/core/addr"
)

func TestEachConventionIsFoundByItsVersion(t *testing.T) {
	for version, want := range map[int][]uint64{19: {9, 1, 2}, 23: {1, 2, 9}} {
		convention := Convention23{}.Sibling(version)
		if got := convention.Pack(nil, []uint64{1, 2}, 9); convention.Version() != version || !slices.Equal(got, want) {
			t.Errorf("convention %d calls itself %d, and packs %v", version, convention.Version(), got)
		}
	}
	if unknown := ConventionOf(24); unknown != nil {
		t.Errorf("got %v for an unknown version", unknown)
	}
}

func TestTheLaunchEnvironmentOf23HasItsRecordsFirstAndClearsAllCounters(t *testing.T) {
	want := make([]byte, len(Convention19{}.WorkspaceHeader(0, 0)))
	binary.LittleEndian.PutUint64(want, 0x1122334455)
	binary.LittleEndian.PutUint32(want[20:], 4096)
	if got := (Convention23{}).WorkspaceHeader(0x1122334455, 4096); !slices.Equal(got, want) {
		t.Errorf("got %x", got)
	}
}

func TestAKernelLanguagesArgumentsAreReadThroughTheirAddresses(t *testing.T) {
	block := []byte{1, 2, 3, 4, 5, 6, 0xee, 0xee}
	addresses := []addr.Host{addr.Of(&block[0]), addr.Of(&block[4])}
	list := []addr.Host{0xeeeeeeee_00000002, addr.Of(&addresses[0])}
	if got := (Convention23{}).Arguments(addr.Of(&list[0]), 6); !slices.Equal(got, block[:6]) {
		t.Errorf("got %v", got)
	}
	runtime.KeepAlive([]any{block, addresses, list})
}
