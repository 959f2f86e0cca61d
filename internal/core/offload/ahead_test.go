package offload_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/test/seeded"
	"ferry/test/testdevice"
)

// stepper increments a counter that is present on the device.
type stepper struct {
	*rig
	thread  *offload.Thread
	counter *uint64
	ran     *atomic.Uint64
	issued  uint64
}

func aheadSetup(seed uint64) setup {
	return setup{Options: testdevice.Options{Staged: true, Seed: seed}, PinnedLimit: 8 * mebibyte, RunAhead: true, ShortKernels: true}
}

func newStepper(r *rig) *stepper {
	return &stepper{rig: r, thread: r.NewThread(), counter: new(uint64), ran: new(atomic.Uint64)}
}

func (s *stepper) enter() error {
	return s.data(s.thread, event.EnterData, itemOf(s.counter, 8, request.To))
}

func (s *stepper) fetch() error {
	return s.data(s.thread, event.Update, itemOf(s.counter, 8, request.From))
}

func (s *stepper) step(count int, others ...clause) (err error) {
	for ; count > 0 && err == nil; count-- {
		s.issued++
		err = s.target(s.thread, func(m testdevice.Memory, p []uint64) {
			m.Store(addr.Device(p[0]), m.Load(addr.Device(p[0]))+1)
			s.ran.Add(1)
		}, append([]clause{itemOf(s.counter, 8, request.To|request.From|request.KernelParameter)}, others...)...)
	}
	return err
}

func TestAThreadRunsAheadByAFewKernelsAtMost(t *testing.T) {
	s := newStepper(newRig(aheadSetup(1)))
	must(t, s.enter())
	var farthest uint64
	for range 200 {
		must(t, s.step(1))
		farthest = max(farthest, s.issued-s.ran.Load())
	}
	if must(t, s.fetch()); farthest < 2 || farthest > 16 || *s.counter != 200 || s.device.IsBehind() {
		t.Errorf("it was up to %d kernels ahead, and then read %d of 200", farthest, *s.counter)
	}
}

func TestAThreadWaitsWhereItCouldTell(t *testing.T) {
	for name, tell := range map[string]func(*stepper) error{
		"an update":         (*stepper).fetch,
		"a result":          func(s *stepper) error { return s.step(1, itemOf(new(int), 8, request.From)) },
		"the clock":         func(s *stepper) error { return s.CatchUp() },
		"the mapping's end": func(s *stepper) error { return s.data(s.thread, event.ExitData, itemOf(s.counter, 8, request.Delete)) },
		"unloading":         func(s *stepper) error { return s.thread.Unregister(libraryKey, false) },
		"the exit":          func(s *stepper) error { return s.thread.Unregister(libraryKey, true) },
		"a deferred region": func(s *stepper) error {
			s.thread.Order = &offload.Order{}
			return errors.Join(s.step(1), s.thread.Order.Wait())
		},
	} {
		for seed := range uint64(8) {
			s := newStepper(newRig(aheadSetup(seed)))
			must(t, errors.Join(s.enter(), s.step(20), tell(s), s.backEnd.Misuse()))
			if s.ran.Load() != s.issued {
				t.Fatalf("after %s, %d of %d kernels have run", name, s.ran.Load(), s.issued)
			}
		}
	}
}

func TestNoThreadRunsAheadWhileTheProgramKnowsADeviceAddress(t *testing.T) {
	pinned := new([512]uint64)
	// Each gives the program something, and returns how the program gives it back, if it can.
	for name, lend := range map[string]func(*stepper) (func() error, error){
		"an allocation": func(s *stepper) (func() error, error) {
			address, err := s.thread.Alloc(s.device, device.Global, 8)
			return func() error { return s.thread.Free(s.device, address) }, err
		},
		"pinned memory": func(s *stepper) (func() error, error) {
			_, err := s.device.Pin(addr.Of(pinned), 4096)
			return func() error { return s.device.Unpin(addr.Of(pinned)) }, err
		},
		"an interop object": func(s *stepper) (func() error, error) {
			interop, err := s.thread.NewInterop(s.device)
			return func() error { return s.thread.Destroy(interop) }, err
		},
		"a mapping's address": func(s *stepper) (func() error, error) {
			_, err := s.thread.Reveal(s.device, addr.Of(s.counter), 8)
			return nil, err
		},
		"use_device_ptr": func(s *stepper) (func() error, error) {
			return nil, s.data(s.thread, event.EnterData, itemOf(s.counter, 8, request.ReturnParameter))
		},
	} {
		s := newStepper(newRig(aheadSetup(2)))
		must(t, errors.Join(s.enter(), s.step(20)))
		giveBack, err := lend(s)
		for must(t, err); s.issued < 60; must(t, s.step(1)) {
			if s.ran.Load() != s.issued {
				t.Fatalf("with %s, %d of %d kernels have run", name, s.ran.Load(), s.issued)
			}
		}
		if giveBack != nil {
			if must(t, errors.Join(giveBack(), s.step(1))); !s.device.IsBehind() {
				t.Errorf("the thread does not run ahead again after %s", name)
			}
		}
	}
}

func TestALongKernelIsNotLeftRunning(t *testing.T) {
	s := aheadSetup(3)
	s.ShortKernels = false
	r := newRig(s)
	thread := r.NewThread()
	for range 40 {
		if must(t, r.target(thread, func(testdevice.Memory, []uint64) { time.Sleep(2 * time.Millisecond) })); r.device.IsBehind() {
			t.Fatal("the thread has left a kernel of 2 ms running")
		}
	}
}

// The threads take turns at one counter under the program's own lock, while each also steps its own.
func TestThreadsSeeEachOthersWorkInTheProgramsOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8)) // the runtime's waits do not yield to other goroutines
	seeded.Check(t, func(t *rapid.T) {
		s := drawSetup(t)
		s.RunAhead, s.ShortKernels, s.Immediate = true, true, false
		r := newRig(s)
		var turn sync.Mutex
		shared := newStepper(r)
		must(t, shared.enter())
		failures := make([]error, rapid.IntRange(2, 3).Draw(t, "threads"))
		takeTurn := func(thread *offload.Thread, steps int, reads bool) error {
			turn.Lock()
			defer turn.Unlock()
			shared.thread = thread
			if err := shared.step(steps); err != nil || !reads {
				return err
			}
			return shared.wantCount()
		}
		var group sync.WaitGroup
		for i := range failures {
			own, random := newStepper(r), rand.New(rand.NewPCG(s.Seed, uint64(i)))
			group.Go(func() {
				err := own.enter()
				for range 4 {
					err = errors.Join(err, takeTurn(own.thread, random.IntN(40), random.IntN(2) == 0), own.step(random.IntN(3)))
				}
				failures[i] = errors.Join(err, own.wantCount())
			})
		}
		group.Wait()
		must(t, errors.Join(append(failures, shared.wantCount(), r.backEnd.Misuse())...))
	})
}

func (s *stepper) wantCount() error {
	err := s.fetch()
	if err == nil && *s.counter != s.issued {
		err = errors.New("a thread has read the counter before an increment that came earlier")
	}
	return err
}

func TestAFailureOfWorkThatWasLeftIsReported(t *testing.T) {
	failed := map[string]bool{}
	for _, order := range []*offload.Order{nil, {}} {
		for failAt := 1; ; failAt++ {
			setup := aheadSetup(uint64(failAt))
			setup.FailAt = failAt
			s := newStepper(newRig(setup))
			if order != nil {
				s.thread.Order = &offload.Order{}
			}
			var err error
			for _, do := range []func() error{s.enter, func() error { return s.step(40, itemOf(new(int), 0, 0)) }, s.fetch, s.thread.Order.Wait} {
				if err == nil {
					err = do()
				}
			}
			calls := slices.Clone(s.backEnd.Calls())
			if len(calls) < failAt {
				break
			}
			if failed[calls[failAt-1]] = true; !errors.Is(err, testdevice.ErrInjected) {
				t.Fatalf("call %d, %s, failed, and the error is %v", failAt, calls[failAt-1], err)
			}
		}
	}
	if !failed["Mark"] || !failed["Poll"] || !failed["Launch"] {
		t.Errorf("only these calls failed: %v", failed)
	}
}

func TestShortDeferredKernelsShareMarkers(t *testing.T) {
	for _, isShort := range []bool{true, false} {
		setup := aheadSetup(4)
		setup.RunAhead, setup.ShortKernels = false, isShort
		s := newStepper(newRig(setup))
		must(t, s.enter())
		s.thread.Order = &offload.Order{}
		const kernels = 24
		must(t, errors.Join(s.step(kernels), s.thread.Order.Wait()))
		markers := len(slices.DeleteFunc(slices.Clone(s.backEnd.Calls()), func(call string) bool { return call != "Mark" }))
		if shares := markers < kernels; shares != isShort || s.ran.Load() != kernels || s.backEnd.Usage().Markers > 0 {
			t.Errorf("%d kernels, short: %v, took %d markers, and %d ran", kernels, isShort, markers, s.ran.Load())
		}
	}
}
