package memory

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/test/seeded"
	"ferry/test/testdevice"
)

type fataler interface {
	Helper()
	Fatal(...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSizeClassesAreTightAndKeepAlignment(t *testing.T) {
	lastClass, lastSlot := -1, uintptr(0)
	for size := uintptr(1); size <= largestSlot; size++ {
		class, slot := classOf(size)
		alignment := min(size&-size, MaxAlignment)
		if slot < size || slot > max(size+smallestSlot-1, size+size/4) || slot%alignment != 0 {
			t.Fatalf("%d bytes get a slot of %d", size, slot)
		}
		if class >= classCount || class < lastClass || (class == lastClass) != (slot == lastSlot) {
			t.Fatalf("%d bytes get class %d with slots of %d, after class %d with slots of %d", size, class, slot, lastClass, lastSlot)
		}
		lastClass, lastSlot = class, slot
	}
}

// lease is a block, and how many of its owners have yet to release it.
type lease struct {
	Block
	size   uintptr
	owners int
}

func drawSize(random *rand.Rand) uintptr {
	size := uintptr(1) << random.IntN(23)
	return []uintptr{size, size + 1, size + uintptr(random.Int64N(int64(size)))}[random.IntN(3)]
}

// churn takes and releases blocks at random, and returns those that are still live.
func churn(p *Pool, random *rand.Rand, after func([]lease) error) (live []lease, err error) {
	sizes := []uintptr{drawSize(random), drawSize(random), drawSize(random), drawSize(random)}
	for step := 0; step < 300 && err == nil; step++ {
		if growing := step%100 < 60; len(live) > 0 && random.IntN(4) > 0 != growing {
			at := random.IntN(len(live))
			l := &live[at]
			err = Block{l.Slab, l.Address + addr.Device(random.Int64N(int64(l.size)))}.Release()
			if l.owners--; l.owners == 0 {
				live = slices.Delete(live, at, at+1)
			}
		} else {
			l, alignment := lease{size: sizes[random.IntN(len(sizes))], owners: 1}, uintptr(1)<<random.IntN(9)
			if l.size <= largestSlot && p.CanPack() {
				l.owners += random.IntN(2)
			}
			if l.Block, err = p.Take(l.size, alignment, l.owners); err == nil && (uintptr(l.Address)%alignment != 0 || l.Start() != l.Address) {
				err = errors.New("a block is not aligned")
			}
			live = append(live, l)
		}
		err = cmp.Or(err, after(live))
	}
	return live, err
}

func apart(live []lease) error {
	live = slices.SortedFunc(slices.Values(live), func(x, y lease) int { return cmp.Compare(x.Address, y.Address) })
	for i, l := range live {
		if l.Address < l.Slab.base || uintptr(l.Address-l.Slab.base)+l.size > l.Slab.size {
			return errors.New("a block leaves its slab")
		}
		if i > 0 && uintptr(l.Address-live[i-1].Address) < live[i-1].size {
			return errors.New("two live blocks overlap")
		}
	}
	return nil
}

func wantEmptyAfterRelease(t fataler, d *testdevice.Device, p *Pool, live []lease) {
	t.Helper()
	for _, l := range live {
		for range l.owners {
			must(t, l.Release())
		}
	}
	must(t, errors.Join(p.Trim(), d.Misuse()))
	if d.Usage().Global != 0 || p.Held() != 0 || p.idle.Load() != 0 || p.packed.Load() != 0 {
		t.Fatal("an emptied pool has", d.Usage().Global, "bytes, and counts", p.Held(), p.idle.Load(), p.packed.Load())
	}
}

func TestBlocksAreApartAndIdleMemoryIsBounded(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		d, limit := testdevice.New(testdevice.Options{Memory: 1 << 40}), rapid.SampledFrom([]uintptr{4 << 20, 0, 300 << 10, 64 << 20}).Draw(t, "limit")
		p := NewPool(d, device.Global, limit)
		if rapid.IntRange(0, 7).Draw(t, "exact") == 7 {
			p, limit = NewExactPool(d, device.Global), 0
		}
		live, err := churn(p, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), func(live []lease) error {
			idle, busy := d.Usage().Global, map[*Slab]bool{}
			for _, l := range live {
				if !busy[l.Slab] {
					idle, busy[l.Slab] = idle-l.Slab.size, true
				}
			}
			if idle > limit || p.Held() != d.Usage().Global {
				t.Fatalf("the pool has %d bytes, %d of them idle, and counts %d", d.Usage().Global, idle, p.Held())
			}
			return apart(live)
		})
		must(t, err)
		wantEmptyAfterRelease(t, d, p, live)
	})
}

func TestThreadsShareAPoolWhileItIsTrimmed(t *testing.T) {
	d := testdevice.New(testdevice.Options{Memory: 1 << 40})
	p := NewPool(d, device.Global, 2<<20)
	var group sync.WaitGroup
	lives, failures := make([][]lease, 8), make([]error, 8)
	for i := range lives {
		// Pairs of threads have the same seed, and so the same sizes.
		group.Go(func() {
			lives[i], failures[i] = churn(p, rand.New(rand.NewPCG(uint64(i/2), 0)), func(live []lease) error {
				if len(live)%8 == i {
					return p.Trim()
				}
				return nil
			})
		})
	}
	group.Wait()
	must(t, errors.Join(append(failures, apart(slices.Concat(lives...)))...))
	wantEmptyAfterRelease(t, d, p, slices.Concat(lives...))
}

func TestAReleasedBlockIsUsedAgainWithoutTheDriverOrTheHeap(t *testing.T) {
	d := testdevice.New(testdevice.Options{})
	p := NewPool(d, device.Global, 64<<20)
	sizes := []uintptr{1, 100, 5000, largestSlot, largestSlot + 1, 8 << 20}
	allocations := testing.AllocsPerRun(20, func() {
		for _, size := range sizes {
			block, err := p.Take(size, 8, 1)
			must(t, errors.Join(err, block.Release()))
		}
	})
	if calls := d.Calls(); len(calls) != len(sizes) || allocations > 0 {
		t.Errorf("the driver got %v, and each round allocated %v times", calls, allocations)
	}
}

func TestAnImpossibleSizeIsOutOfMemory(t *testing.T) {
	p := NewPool(testdevice.New(testdevice.Options{}), device.Global, 1<<20)
	for _, size := range []uintptr{1<<30 + 1, 1 << 63, 1<<64 - 1} {
		if block, err := p.Take(size, MaxAlignment, 1); !errors.Is(err, device.ErrOutOfMemory) {
			t.Errorf("%d bytes gave %v, %v", size, block, err)
		}
	}
}

func TestSharedBlocksStopAtTheirBudget(t *testing.T) {
	p := NewPool(testdevice.New(testdevice.Options{}), device.Global, 0)
	var last Block
	for p.CanPack() {
		var err error
		if last, err = p.Take(largestSlot, 8, 2); err != nil || p.Held() > packBudget {
			t.Fatalf("the pool has %d bytes and still packs: %v", p.Held(), err)
		}
		must(t, last.Release())
	}
	if must(t, last.Release()); !p.CanPack() {
		t.Error("a block's last release gave nothing back to the budget")
	}
}
