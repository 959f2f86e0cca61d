package offload_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/test/seeded"
	"ferry/test/testdevice"
)

func TestAnErrorAtEachCallInTurnIsReportedAndLeaksNothing(t *testing.T) {
	failed := map[string]bool{}
	for seed := range 16 {
		s := setup{Options: testdevice.Options{Staged: seed%8 != 7, Unpooled: seed%4 == 3, Seed: uint64(seed)}, PinnedLimit: uintptr(seed%3) << 22}
		s.ShortKernels = seed%4 == 1
		program := rapid.Custom(func(t *rapid.T) script { return drawScript(t, 24) }).Example(seed)
		if program.CellBytes = 8; seed < 2 {
			program.CellBytes, program.Pinned, program.Steps = 80<<10, false, program.Steps[:6]
		}
		for i := range program.Steps {
			program.Steps[i].NoWait = seed%2 == 1
		}
		for s.FailAt = 1; ; s.FailAt++ {
			watch := seeded.Watch(t)
			call := failOnce(labelled{t, fmt.Sprintf("%+v, %#v", s, program)}, s, program)
			if watch.Stop(); call == "" {
				break
			}
			failed[call] = true
		}
	}
	for call := range strings.FieldsSeq("Open Load Global Start Kernel NewQueue Alloc Free CopyIn CopyOut Launch Mark Poll") {
		if !failed[call] {
			t.Errorf("no script reached %s", call)
		}
	}
}

// labelled says which case a failure belongs to.
type labelled struct {
	*testing.T
	label string
}

func (l labelled) Fatalf(format string, args ...any) {
	l.Helper()
	l.T.Fatalf(format+"\nwith %s", append(args, l.label)...)
}

// failOnce plays a script up to the device's failure, and returns the call that failed, if one did.
func failOnce(t fataler, s setup, program script) (call string) {
	p := newPlayer(t, s, program)
	var err error
	for _, step := range append(slices.Clip(program.Steps), step{Action: assign, Items: []item{{}}}) {
		before := p.describeModel()
		if err = p.play(step); err == nil {
			continue
		}
		call = p.backEnd.Calls()[s.FailAt-1]
		if !errors.Is(err, testdevice.ErrInjected) {
			t.Fatalf("%s failed, and the error is %v", call, err)
		}
		isLoading := len(p.device.Table.Snapshot()) == 0
		if waited := !step.NoWait && !program.Steps[0].NoWait; waited && step.Action == construct && !isLoading {
			p.wantTableAfterFailure(step, before, call)
		}
		break
	}
	if err == nil && len(p.backEnd.Calls()) >= s.FailAt {
		t.Fatalf("%s failed, and nothing said so", p.backEnd.Calls()[s.FailAt-1])
	}
	if err != nil {
		_ = p.awaitAll() // the tasks that follow the failed one fail too
		p.wantNothingLeft(s)
	}
	return call
}

// An exit that fails has still ended its mappings. Any other construct leaves the table as it was.
func (p *player) wantTableAfterFailure(s step, before []row, call string) {
	if s.Construct == event.ExitData || call == "Free" {
		if after := p.describeModel(); slices.Equal(p.describeTable(p.device.Table.Snapshot()), after) {
			return
		}
	}
	if got := p.describeTable(p.device.Table.Snapshot()); !slices.Equal(got, before) {
		p.t.Fatalf("%s failed in %#v and left %v; before it the table had %v", call, s, got, before)
	}
}

// wantNothingLeft ends all that the program could still end, with a pool that keeps nothing.
func (p *player) wantNothingLeft(s setup) {
	thread := p.NewThread()
	for _, m := range p.device.Table.Snapshot() {
		whole := request.Item{Base: m.Begin, Begin: m.Begin, Size: m.Size(), Type: request.Hold}
		for range m.Held {
			must(p.t, p.data(thread, event.ExitData, clause{Item: whole}))
		}
		whole.Type = request.Delete
		must(p.t, p.data(thread, event.ExitData, clause{Item: whole}))
	}
	for _, a := range p.device.Allocations() {
		must(p.t, thread.Free(p.device, a.Address))
	}
	must(p.t, errors.Join(thread.Unregister(libraryKey, false), p.backEnd.Misuse()))
	const stagerBytes = 2 << 20
	left := p.backEnd.Usage()
	if left.Pinned <= max(s.PinnedLimit, stagerBytes) && (s.PinnedLimit > 0 || left.Pinned%stagerBytes == 0) {
		left.Pinned = 0
	}
	if left != (testdevice.Usage{}) {
		p.t.Fatalf("after the failure of %s, the device is left with %+v", p.backEnd.Calls()[s.FailAt-1], left)
	}
}

const mebibyte = 1 << 20

func smallDevice() (*rig, *offload.Thread) {
	r := newRig(setup{Options: testdevice.Options{Staged: true, Memory: 8 * mebibyte}, PoolLimit: 8 * mebibyte, PinnedLimit: 8 * mebibyte})
	return r, r.NewThread()
}

func nothing(testdevice.Memory, []uint64) {}

func TestAFullDeviceEmptiesThePoolAndTriesAgain(t *testing.T) {
	r, thread := smallDevice()
	host := make([]byte, 8*mebibyte)
	for _, size := range []uintptr{100, 5000, mebibyte, 5 * mebibyte, 8 * mebibyte, 100} {
		must(t, r.target(thread, nothing, itemOf(&host[0], size, 0)))
		if held := r.backEnd.Usage().Global; held < size {
			t.Fatalf("after %d bytes the pool keeps %d, so nothing tests its emptying", size, held)
		}
	}
}

func TestAConstructThatDoesNotFitLeavesTheTableAsItWas(t *testing.T) {
	r, thread := smallDevice()
	host := make([]byte, 16*mebibyte)
	kept := itemOf(&host[0], 64, request.To)
	must(t, r.data(thread, event.EnterData, kept))
	before := r.device.Table.Snapshot()
	pointee := itemOf(&host[100], 64, request.To|request.PointerAndObject)
	pointee.Base, *addr.At[addr.Host](kept.Begin) = kept.Begin, pointee.Begin
	clauses := []clause{kept, pointee, itemOf(&host[mebibyte], 4*mebibyte, request.To), itemOf(&host[6*mebibyte], 5*mebibyte, request.To)}
	for name, err := range map[string]error{"enter data": r.data(thread, event.EnterData, clauses...), "target": r.target(thread, nothing, clauses...)} {
		if full, is := errors.AsType[*offload.OutOfMemoryError](err); !is || full.Wanted.Size() != 5*mebibyte {
			t.Errorf("%s: want an error about the last item, got %v", name, err)
		}
	}
	if after := r.device.Table.Snapshot(); !slices.Equal(after, before) {
		t.Errorf("the table has %v, and had %v", after, before)
	}
	must(t, r.data(thread, event.EnterData, itemOf(&host[mebibyte], 7*mebibyte, 0)))
	must(t, r.backEnd.Misuse())
}

func TestAFullDeviceWaitsForDeferredConstructsToGiveMemoryBack(t *testing.T) {
	defer seeded.Watch(t).Stop()
	for round := range 4 {
		// On the shared lanes and in the background; one by one, and all at once after an earlier task.
		size, together := []uintptr{400 << 10, 3 * mebibyte}[round%2], round >= 2
		r, thread := smallDevice()
		const tasks = 24
		host := make([]byte, tasks*size)
		thread.Order = &offload.Order{}
		if together {
			must(t, r.target(thread, nothing, itemOf(new(int), 8, 0)))
		}
		first := thread.Order.After
		var started offload.Order
		for i := range uintptr(tasks) {
			thread.Order = &offload.Order{After: slices.Clone(first)}
			must(t, r.target(thread, nothing, itemOf(&host[i*size], size, 0)))
			started.After = append(started.After, thread.Order.After...)
		}
		must(t, errors.Join(started.Wait(), r.backEnd.Misuse()))
	}
}

func TestAnAllocationThatDoesNotFitIsNull(t *testing.T) {
	r, thread := smallDevice()
	for _, size := range []uintptr{9 * mebibyte, 1 << 62, 1<<63 - 1, 1<<64 - 1, 0} {
		if address, err := thread.Alloc(r.device, device.Global, size); address != 0 || err != nil {
			t.Errorf("%d bytes gave %v, %v", size, address, err)
		}
	}
}

func TestATaskThatFailsFailsThoseThatFollowIt(t *testing.T) {
	value := new(int)
	for failAt := 1; ; failAt++ {
		r := newRig(setup{Options: testdevice.Options{Staged: true, FailAt: failAt}, PinnedLimit: 8 * mebibyte})
		thread := r.NewThread()
		thread.Order = &offload.Order{}
		err := r.data(thread, event.EnterData, itemOf(value, 8, request.To))
		if err == nil {
			err = device.Await(thread.Order.After[0])
		}
		if err == nil {
			return
		}
		if len(thread.Order.After) > 0 {
			err = errors.Join(r.target(thread, nothing, itemOf(value, 8, request.Present)), thread.Order.Wait())
		}
		if !errors.Is(err, testdevice.ErrInjected) {
			t.Errorf("after %s failed, the next task says %v", r.backEnd.Calls()[failAt-1], err)
		}
	}
}
