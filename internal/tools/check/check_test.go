package check

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/device"
	"ferry/internal/tools/check/findings"
)

// newHeap's addresses are never used as memory.
func newHeap() *heap { return &heap{base: 1 << 44} }

func take(t *testing.T, h *heap, size uintptr) *block {
	t.Helper()
	address, err := h.take(size)
	if err != nil {
		t.Fatal(err)
	}
	return h.holding(address)
}

func TestAnOverrunByABlocksOwnSizeIsBlamedOnIt(t *testing.T) {
	h, random := newHeap(), rand.New(rand.NewPCG(1, 0))
	var blocks []*block
	for range 2 * fewBlocks {
		blocks = append(blocks, take(t, h, uintptr(1+random.IntN(1<<random.IntN(26)))))
	}
	for _, b := range blocks {
		if b.address%256 != 0 || h.holding(b.end()-1) != b {
			t.Fatalf("%d bytes are at %v", b.size, b.address)
		}
		for _, stray := range []addr.Device{b.address - addr.Device(b.size), b.address - 1, b.end(), b.end() + addr.Device(b.size) - 1} {
			if h.nearest(stray) != b || h.holding(stray) != nil {
				t.Fatalf("%v is not beside the %d bytes at %v", stray, b.size, b.address)
			}
		}
	}
}

func TestAFarOverrunOfASmallBlockHitsNothingWhileBlocksAreFew(t *testing.T) {
	h := newHeap()
	first, _ := take(t, h, 8), take(t, h, 8)
	if h.nearest(first.end()+1<<20) != first {
		t.Error("a megabyte past it is another's")
	}
}

func TestAFreedBlockIsRememberedUntilItHasRested(t *testing.T) {
	h := newHeap()
	freed := take(t, h, 100)
	h.give(freed)
	for range restingBlocks {
		if h.nearest(freed.address) != freed || h.holding(freed.address) != nil {
			t.Fatal("it was forgotten early")
		}
		h.give(take(t, h, 100))
	}
	if take(t, h, 100).address != freed.address {
		t.Error("its slot is not used again")
	}
}

func TestAFullHeapIsOutOfMemory(t *testing.T) {
	h := newHeap()
	take(t, h, heapBytes/4)
	if _, err := h.take(1); !errors.Is(err, device.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
}

func TestAnAddressBesideGlobalsBelongsToTheNearestWithinItsMargin(t *testing.T) {
	h := newHeap()
	low, high := &block{address: 0x10000, size: 16}, &block{address: 0x10100, size: 16}
	h.addOutsider(high)
	h.addOutsider(low)
	for address, want := range map[addr.Device]*block{0x10020: low, 0x100f0: high, 0x10000 - margin: low, 0x10000 - margin - 1: nil} {
		if h.nearest(address) != want {
			t.Errorf("%v is given to the wrong block", address)
		}
	}
}

func TestLiveBlocksAreListedOnce(t *testing.T) {
	h := newHeap()
	large, freed, small := take(t, h, 4*runBytes), take(t, h, 8), take(t, h, 8)
	h.give(freed)
	if got := slices.Collect(h.liveBlocks); !slices.Equal(got, []*block{large, small}) {
		t.Errorf("%d blocks are listed", len(got))
	}
}

func TestSyncedBytesAreExactAcrossWords(t *testing.T) {
	const size = 256
	m, want, random := &mirror{synced: make([]uint64, size/64)}, make([]bool, size), rand.New(rand.NewPCG(1, 0))
	for range 500 {
		at, synced := random.IntN(size), random.IntN(2) == 0
		count := random.IntN(size - at + 1)
		m.setSynced(at, count, synced)
		copy(want[at:], slices.Repeat([]bool{synced}, count))
		for i := range want {
			if m.isSynced(i) != want[i] {
				t.Fatalf("byte %d is wrong after %d from %d were set", i, count, at)
			}
		}
	}
}

func TestASideHasChangedAByteOnlyIfBothOnceAgreedOnIt(t *testing.T) {
	for name, c := range map[string]struct {
		synced               uint64
		host, device, shadow byte
		byHost, byDevice     bool
	}{
		"untouched":               {1, 0, 0, sound, false, false},
		"host wrote":              {1, 1, 0, sound, true, false},
		"host was seen to write":  {1, 0, 0, stale, true, false},
		"kernel wrote":            {1, 0, 1, sound, false, true},
		"never copied":            {0, 1, 1, sound, false, false},
		"overwritten by unfilled": {1, 1, poison, unfilled, false, false},
	} {
		s := stretch{mirror: &mirror{synced: []uint64{c.synced}}, base: []byte{0}, host: []byte{c.host}, device: []byte{c.device}, shadow: []byte{c.shadow}}
		if s.hostChanged(0) != c.byHost || s.deviceChanged(0) != c.byDevice {
			t.Errorf("%s: changed by the host %v, by the device %v", name, s.hostChanged(0), s.deviceChanged(0))
		}
	}
}

func TestACopyFromElsewhereUnsyncsOnlyItsPartOfEachAssociation(t *testing.T) {
	d := &checked{heap: *newHeap()}
	b := take(t, &d.heap, 64)
	for _, offset := range []addr.Device{32, 0, 8} { // the last overlaps another, and gets no mirror
		var of mapping.Mapping
		of.Begin, of.End, of.Device = 0x1000, 0x1010, b.address+offset
		d.associate(&step{}, &of)
	}
	for _, m := range b.mirrors {
		m.synced = []uint64{0xffff}
	}
	d.forget(piece{block: b, address: b.address + 12, size: 24})
	if len(b.mirrors) != 2 || b.mirrors[0].synced[0] != 0x0fff || b.mirrors[1].synced[0] != 0xfff0 || b.mirrorAt(b.address+16) != nil {
		t.Errorf("the mirrors are %+v", b.mirrors)
	}
}

func TestUntypedHolesThatLookLikePaddingDoNotMatter(t *testing.T) {
	p := piece{block: &block{routine: "omp_target_alloc"}, size: 256}
	for name, c := range map[string]struct {
		hole
		repeats, matters bool
	}{
		"everything":              {hole{0, 256}, false, true},
		"one byte":                {hole{0, 1}, false, false},
		"the first element":       {hole{0, 4}, false, true},
		"the last element":        {hole{248, 256}, false, true},
		"the tail of each struct": {hole{248, 256}, true, false},
		"between two members":     {hole{4, 8}, false, false},
		"a run in the middle":     {hole{32, 48}, false, true},
		"a whole line, each time": {hole{64, 128}, true, true},
	} {
		if _, got := new(checked).matters(p, c.hole, c.repeats); got != c.matters {
			t.Errorf("%s: matters is %v", name, got)
		}
	}
}

func TestAnAccessIsBlamedOnItsOwnKernelAndElseOnOneThatWasGivenTheBlock(t *testing.T) {
	b := &block{}
	given, own := &step{construct: construct{Kernel: "main_l1"}, named: []*block{b}}, &step{construct: construct{Kernel: "main_l12"}}
	d := &checked{running: []*step{{construct: construct{Kernel: "other_l5"}}, given, own}}
	if d.culprit("main_l12.omp_outlined", b) != own || d.culprit("helper", b) != given {
		t.Error("the wrong kernel is blamed")
	}
}

func TestRulesSuppressErrorsAndOnlyAnErrorThatIsNotLoggedIsUntold(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	c, err := New(Options{Log: log, Rules: findings.LostWrite})
	if err != nil {
		t.Fatal(err)
	}
	if c.publish(findings.Error, findings.Finding{Kind: findings.LostWrite}); c.Finish() {
		t.Error("a suppressed finding fails the program")
	}
	if err := os.WriteFile(log, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c.publish(findings.Error, findings.Finding{Kind: findings.LostWrite})
	if all, err := findings.Read(log); err != nil || len(all) != 1 || all[0].Severity != findings.Suppressed {
		t.Errorf("the log has %+v, %v", all, err)
	}
	c.log += ".absent"
	if c.append(&findings.Finding{Severity: findings.Error}); !c.Finish() {
		t.Error("an error is lost")
	}
}
