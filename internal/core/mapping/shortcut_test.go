package mapping

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/test/seeded"
)

// addressesOnly is a pool's source with no memory behind it.
type addressesOnly struct{ next addr.Device }

func (a *addressesOnly) Alloc(_ device.Space, size uintptr) (addr.Device, error) {
	a.next += addr.Device(size)
	return a.next, nil
}

func (*addressesOnly) Free(device.Space, addr.Device) error { return nil }

// twin is a table and its caller. The log has all that the program or the device could notice.
type twin struct {
	Table
	t       *rapid.T
	pool    *memory.Pool
	kernels []*Plan
	log     []string
}

func newTwin(t *rapid.T, rules Rules) *twin {
	w := &twin{Table: Table{Rules: rules}, t: t, pool: memory.NewPool(&addressesOnly{}, device.Global, 1<<30)}
	w.must(w.Declare(&Plan{}, Mapping{Begin: 0x5000, End: 0x5100, Device: 0x100}, Declared))
	return w
}

func (w *twin) must(err error) {
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *twin) note(copies *memory.Batch, err error) {
	if len(copies.Segments) > 0 || err != nil {
		w.log = append(w.log, fmt.Sprint(copies.Segments, err != nil))
	}
}

func (w *twin) release(dead memory.Block) {
	if dead.Slab != nil {
		w.log = append(w.log, fmt.Sprint("freed ", dead.Address))
		w.must(dead.Release())
	}
}

func (w *twin) finish(p *Plan) {
	w.Finish(p)
	for i := range p.Dead {
		w.release(p.Dead[i].Block())
	}
}

func (w *twin) enter(item request.Item, site request.Site, kernel bool) {
	p := &Plan{Items: []request.Item{item}, Terms: Terms{Site: site, Kernel: kernel}}
	var copies memory.Batch
	if err := w.Enter(p); err != nil {
		w.note(&copies, err)
		return
	}
	for _, m := range p.Fresh {
		alignment, skew := m.Placement()
		block, err := w.pool.Take(m.Size()+skew, alignment, 1)
		w.must(err)
		m.Slab, m.Device = block.Slab, block.Address+addr.Device(skew)
	}
	w.Transfers(p, &copies, &copies)
	if w.note(&copies, nil); kernel {
		w.kernels = append(w.kernels, p)
	} else {
		w.finish(p)
	}
}

func (w *twin) exit(item request.Item) {
	p := &Plan{Items: []request.Item{item}}
	var copies memory.Batch
	err := w.Exit(p, &copies)
	if w.note(&copies, err); err == nil {
		w.finish(p)
	}
}

func (w *twin) openKernels() {
	for _, p := range w.kernels {
		p.Open()
	}
}

func (w *twin) endKernels() {
	for _, p := range w.kernels {
		var copies memory.Batch
		w.Leave(p, &copies)
		w.note(&copies, nil)
		w.finish(p)
	}
	w.kernels = nil
}

func (w *twin) state() []string {
	state := slices.Clone(w.log)
	for _, s := range w.Snapshot() {
		s.Slab = nil
		state = append(state, fmt.Sprintf("%+v", s))
	}
	return state
}

func drawItem(t *rapid.T) request.Item {
	base := addr.Host(rapid.IntRange(1, 5).Draw(t, "variable")) << 12
	item := request.Item{
		Base: base, Begin: base + rapid.SampledFrom([]addr.Host{0, 0, 8, 20}).Draw(t, "start"),
		Size: rapid.SampledFrom([]uintptr{64, 64, 64, 8, 0, 2000}).Draw(t, "size"), Name: request.Name(base),
	}
	for range 2 {
		item.Type |= rapid.SampledFrom([]request.MapType{0, 0, 0, request.To, request.From, request.Delete, request.Hold, request.Present, request.Always, request.Close}).Draw(t, "type")
	}
	return item
}

func TestShortcutsDoWhatPlansDo(t *testing.T) {
	var entered, exited int
	seeded.Check(t, func(t *rapid.T) {
		rules := Rules{Unified: rapid.IntRange(0, 7).Draw(t, "unified") == 7}
		quick, planned := newTwin(t, rules), newTwin(t, rules)
		both := func(do func(*twin)) { do(quick); do(planned) }
		for site := range request.Site(100) {
			item := drawItem(t)
			action := rapid.SampledFrom([]string{"enter", "exit", "enter", "exit", "launch", "end"}).Draw(t, "action")
			dead, done := memory.Block{}, false
			switch action {
			case "enter":
				if done = quick.TryEnter(&item, site, quick.pool); done {
					entered++
				}
			case "exit":
				if dead, done = quick.TryExit(&item); done {
					exited++
				}
			}
			quick.release(dead)
			if e := planned.overlapping(item.Begin, item.End()); done && e != nil && e.transit.isClosed() {
				t.Fatalf("%s of %+v did not wait for its entry", action, item)
			}
			both(func(w *twin) {
				switch w.openKernels(); {
				case w == quick && done:
				case action == "exit":
					w.exit(item)
				case action == "end":
					w.endKernels()
				default:
					w.enter(item, site, action == "launch")
				}
			})
			if got, want := quick.state(), planned.state(); !slices.Equal(got, want) {
				t.Fatalf("after %s of %+v\ngot  %v\nwant %v", action, item, got, want)
			}
		}
	})
	if entered == 0 || exited == 0 {
		t.Errorf("the shortcuts took %d entries and %d exits, want some of each", entered, exited)
	}
}
