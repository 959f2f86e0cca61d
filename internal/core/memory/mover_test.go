package memory

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/test/seeded"
	"ferry/test/testdevice"
)

// bench is a host array and a device block of one size, which segments pair byte for byte.
type bench struct {
	*testdevice.Device
	mover *Mover
	queue device.Queue
	host  []byte
	base  addr.Device
}

func newBench(t fataler, options testdevice.Options, size int, pinnedLimit uintptr, threads int) *bench {
	b := &bench{Device: testdevice.New(options), host: make([]byte, size)}
	b.mover = NewMover(b.Device, pinnedLimit, threads)
	var queueErr, allocErr error
	b.queue, queueErr = b.NewQueue()
	b.base, allocErr = b.Alloc(device.Global, uintptr(size))
	must(t, cmp.Or(queueErr, allocErr))
	return b
}

func (b *bench) segment(offset, size int, group addr.Device) Segment {
	return Segment{Device: b.base + addr.Device(offset), Host: addr.Of(&b.host[offset]), Size: uintptr(size), Group: group}
}

func (b *bench) move(batch *Batch, toHost bool) error {
	if err := cmp.Or(b.mover.start(b.queue, batch, toHost), device.Await(b.queue)); err != nil {
		return cmp.Or(err, b.mover.Abandon(batch))
	}
	return b.mover.Complete(batch)
}

func (b *bench) copies() (count int) {
	for _, call := range b.Calls() {
		if strings.HasPrefix(call, "Copy") {
			count++
		}
	}
	return count
}

// noise has no period that a misplaced piece could hide in.
var noise = func() []byte {
	data := make([]byte, 4<<20+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}()

func TestABatchCopiesItsSegmentsAndHarmsNothingElse(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]int{100, 5000, 200 << 10, BulkBytes, BulkBytes + 17, 3<<20 + 5}).Draw(t, "size")
		options := testdevice.Options{Staged: rapid.IntRange(0, 7).Draw(t, "unstaged") < 7, Seed: rapid.Uint64().Draw(t, "seed")}
		pinnedLimit := rapid.SampledFrom([]uintptr{16 << 20, 0, 4 << 20}).Draw(t, "pinned limit")
		b := newBench(t, options, size, pinnedLimit, rapid.IntRange(1, 4).Draw(t, "threads"))
		if pinned := rapid.SampledFrom([]int{0, 0, size, size / 2}).Draw(t, "pinned"); pinned > 0 {
			_, err := b.Pin(addr.Of(&b.host[0]), uintptr(pinned))
			must(t, err)
		}
		random := rand.New(rand.NewPCG(options.Seed, 1))
		var batch Batch // used twice, as an operation's is
		for range 2 {
			toHost, grouped := rapid.Bool().Draw(t, "to host"), rapid.Bool().Draw(t, "grouped")
			copy(b.host, noise)
			b.Inspect(func(m testdevice.Memory) { copy(m.Bytes(b.base, uintptr(size)), noise[1:]) })
			from, want := noise[:size], slices.Clone(noise[1:][:size])
			if toHost {
				from, want = noise[1:][:size], slices.Clone(noise[:size])
			}
			// A group is the lower half, so that the upper half shows what must be left alone.
			longest := max(size>>rapid.IntRange(0, 10).Draw(t, "shortness"), 1)
			for range rapid.IntRange(1, 40).Draw(t, "segments") {
				offset := random.IntN(size)
				s := b.segment(offset, 1+random.IntN(min(longest, size-offset)), 0)
				if grouped && offset+int(s.Size) <= size/2 {
					s.Group = b.base
				}
				batch.Segments = append(batch.Segments, s)
				copy(want[offset:], from[offset:][:s.Size])
			}
			segments := slices.Clone(batch.Segments)
			must(t, errors.Join(b.move(&batch, toHost), b.Misuse()))

			got := b.host
			if !toHost {
				b.Inspect(func(m testdevice.Memory) { got = m.Bytes(b.base, uintptr(size)) })
			}
			if !toHost && grouped {
				copy(want, got[:size/2])
				for _, s := range segments {
					copy(want[s.Device-b.base:], from[s.Device-b.base:][:s.Size])
				}
			}
			if !bytes.Equal(got, want) {
				t.Fatalf("the copy of %v went wrong", segments)
			}
		}
		if usage := b.Usage(); usage.Markers > 0 || usage.Pinned > max(pinnedLimit, 2*largestPiece+largestSlab) {
			t.Fatalf("the mover holds %+v", usage)
		}
	})
}

func TestAGroupTravelsInOneCopyUnlessItsGapsAreWide(t *testing.T) {
	for _, c := range []struct {
		name        string
		gap, copies int
		group       addr.Device
	}{{"near", 100, 1, 1}, {"at the widest gap", widestGap, 1, 1}, {"far", widestGap + 1, 10, 1}, {"no group", 100, 10, 0}} {
		b := newBench(t, testdevice.Options{Staged: true}, 1<<20, 16<<20, 1)
		var batch Batch
		for i := range 10 {
			batch.Segments = append(batch.Segments, b.segment((9-i)*(8+c.gap), 8, c.group))
		}
		if must(t, b.move(&batch, false)); b.copies() != c.copies {
			t.Errorf("%s: %d copies, want %d", c.name, b.copies(), c.copies)
		}
	}
}

func TestPinnedMemoryIsCopiedInPlace(t *testing.T) {
	b := newBench(t, testdevice.Options{Staged: true}, 4<<20, 16<<20, 4)
	_, err := b.Pin(addr.Of(&b.host[0]), 4<<20)
	must(t, cmp.Or(err, b.move(&Batch{Segments: []Segment{b.segment(0, 4<<20, 0)}}, true)))
	if b.copies() != 1 || b.Usage().Pinned > 0 {
		t.Errorf("it took %d copies and %+v", b.copies(), b.Usage())
	}
}

func TestBatchesInFlightStayWithinThePinnedLimit(t *testing.T) {
	const limit, size = 8 << 20, 400 << 10
	b := newBench(t, testdevice.Options{Staged: true}, size, limit, 2)
	batches := make([]Batch, 64)
	for i := range batches {
		batches[i].Segments = []Segment{b.segment(0, size, 0)}
		must(t, b.mover.Send(b.queue, &batches[i]))
	}
	if pinned := b.Usage().Pinned; pinned > limit+largestSlab {
		t.Errorf("%d bytes are pinned", pinned)
	}
	must(t, device.Await(b.queue))
	for i := range batches {
		must(t, b.mover.Complete(&batches[i]))
	}
	if held := b.mover.staging.Held(); held > limit/4 {
		t.Errorf("with nothing in flight, staging holds %d bytes", held)
	}
}

func TestAFailureAnywhereInThePipelineEndsItWithNothingInFlight(t *testing.T) {
	defer seeded.Watch(t).Stop()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // the pipeline's waits do not yield to other goroutines
	for _, toHost := range []bool{false, true} {
		for failAt := 3; ; failAt++ { // after the bench's own two calls
			b := newBench(t, testdevice.Options{Staged: true, FailAt: failAt, Seed: uint64(failAt)}, 2<<20, 8<<20, 2)
			err := b.move(&Batch{Segments: []Segment{b.segment(0, 2<<20, 0)}}, toHost)
			if len(b.Calls()) < failAt {
				must(t, err)
				break
			}
			if usage := b.Usage(); !errors.Is(err, testdevice.ErrInjected) || usage.Work > 0 || usage.Markers > 0 || b.Misuse() != nil {
				t.Fatalf("the failure of %s gave %v, and left %+v; %v", b.Calls()[failAt-1], err, usage, b.Misuse())
			}
		}
	}
}
