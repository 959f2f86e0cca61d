package offload_test

import (
	"runtime"
	"testing"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/front/llvm"
	"ferry/internal/host/settings"
	"ferry/test/testdevice"
)

// idleDevice has queues that do nothing, so that every allocation is the runtime's own.
type idleDevice struct{ *testdevice.Device }

type idleQueue struct{ device.ImmediateQueue }

type idleMarker struct{ device.Marker }

func (idleMarker) Poll() (bool, error) { return true, nil }
func (idleMarker) Release()            {}

func (idleDevice) NewQueue() (device.Queue, error) { return idleQueue{}, nil }

func (idleQueue) CopyIn(addr.Device, addr.Host, uintptr) error       { return nil }
func (idleQueue) CopyOut(addr.Host, addr.Device, uintptr) error      { return nil }
func (idleQueue) CopyWithin(addr.Device, addr.Device, uintptr) error { return nil }
func (idleQueue) Fill(addr.Device, byte, uintptr) error              { return nil }
func (idleQueue) Mark(bool) (device.Marker, error)                   { return idleMarker{}, nil }
func (idleQueue) Launch(*device.Launch) error                        { return nil }

// asClangPasses lays clauses out in parallel arrays. The second result keeps them alive.
func asClangPasses(clauses []clause) (*llvm.KernelArgs, []uint64) {
	n := len(clauses)
	words := make([]uint64, 4*n+1)
	for i, c := range clauses {
		words[i], words[n+i], words[2*n+i], words[3*n+i] = uint64(c.Base), uint64(c.Begin), uint64(c.Size), uint64(c.Type)
	}
	array := func(i int) addr.Host { return addr.Of(&words[i*n]) }
	return &llvm.KernelArgs{Version: llvm.ArgsOf19, Count: uint32(n), Bases: array(0), Begins: array(1), Sizes: array(2), Types: array(3)}, words
}

func TestTheSteadyPathAllocatesNothing(t *testing.T) {
	host := make([]uint64, 1<<14)
	pointee := itemOf(&host[64], 64, request.To|request.From|request.PointerAndObject)
	pointee.Base = addr.Of(&host[0])
	var many []clause
	for i := range 24 {
		many = append(many, itemOf(&host[128+16*i], 64, request.To|request.From|request.KernelParameter))
	}
	cases := map[string][]clause{
		"nothing":      nil,
		"small arrays": many,
		"a pointer":    {itemOf(&host[0], 32, request.To|request.KernelParameter), pointee},
		"firstprivate": {itemOf(&host[0], 32, request.To|request.Private|request.KernelParameter)},
		"100 KiB":      {itemOf(&host[0], 100<<10, request.To|request.From|request.KernelParameter)},
		"present data": {itemOf(&host[len(host)-1], 8, request.To|request.From|request.Always|request.KernelParameter)},
	}
	for _, s := range []setup{{Options: testdevice.Options{Staged: true}}, {Options: testdevice.Options{Staged: true}, RunAhead: true}, {Options: testdevice.Options{Immediate: true}}} {
		r, options := &rig{}, s.Options
		kind := device.Kind{Name: "idle", Target: "x86-64", Find: func() ([]device.Device, error) { return []device.Device{idleDevice{testdevice.New(options)}}, nil }}
		r.Runtime = offload.New(settings.Settings{PinnedLimit: 128 << 20, RunAhead: s.RunAhead}, []device.Kind{kind}, r)
		r.register()
		thread := r.NewThread()
		must(t, r.data(thread, event.EnterData, cases["present data"]...))
		for name, clauses := range cases {
			args, words := asClangPasses(clauses)
			lists := llvm.Lists{Count: len(clauses), Bases: args.Bases, Begins: args.Begins, Sizes: args.Sizes, Types: args.Types}
			constructs := func() {
				host[0] = uint64(pointee.Begin)
				var launch request.Launch
				must(t, args.Read(region, &launch))
				_, err := thread.Target(0, 0, &launch, args)
				for _, construct := range []event.Construct{event.EnterData, event.Update, event.ExitData} {
					if err == nil && name != "firstprivate" {
						err = thread.Data(construct, 0, 0, &lists)
					}
				}
				must(t, err)
			}
			for i := 0; s.RunAhead && i < 100; i++ { // each operation that can be under way at once is made and grown first
				constructs()
			}
			allocations := testing.AllocsPerRun(50, constructs)
			if runtime.KeepAlive(words); allocations > 0 {
				t.Errorf("constructs with %s allocate %v times with %+v", name, allocations, s)
			}
		}
	}
}
