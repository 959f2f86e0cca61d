package offload_test

import (
	"runtime"
	"testing"

	"ferry/internal/abi"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/host/settings"
	"ferry/test/testdevice"
)

// idleDevice has queues that do nothing, so that every allocation is the runtime's own.
type idleDevice struct{ *testdevice.Device }

type idleQueue struct{ device.ImmediateQueue }

func (idleDevice) NewQueue() (device.Queue, error) { return idleQueue{}, nil }

func (idleQueue) CopyIn(abi.DeviceAddr, abi.HostAddr, uintptr) error       { return nil }
func (idleQueue) CopyOut(abi.HostAddr, abi.DeviceAddr, uintptr) error      { return nil }
func (idleQueue) CopyWithin(abi.DeviceAddr, abi.DeviceAddr, uintptr) error { return nil }
func (idleQueue) Fill(abi.DeviceAddr, byte, uintptr) error                 { return nil }
func (idleQueue) Launch(*device.Launch) error                              { return nil }

func TestTheSteadyPathAllocatesNothing(t *testing.T) {
	host := make([]uint64, 1<<14)
	pointee := itemOf(&host[64], 64, abi.To|abi.From|abi.PointerAndObject)
	pointee.Base = abi.AddressOf(&host[0])
	var many []clause
	for i := range 24 {
		many = append(many, itemOf(&host[128+16*i], 64, abi.To|abi.From|abi.KernelParameter))
	}
	cases := map[string][]clause{
		"nothing":      nil,
		"small arrays": many,
		"a pointer":    {itemOf(&host[0], 32, abi.To|abi.KernelParameter), pointee},
		"firstprivate": {itemOf(&host[0], 32, abi.To|abi.Private|abi.KernelParameter)},
		"100 KiB":      {itemOf(&host[0], 100<<10, abi.To|abi.From|abi.KernelParameter)},
		"present data": {itemOf(&host[len(host)-1], 8, abi.To|abi.From|abi.Always|abi.KernelParameter)},
	}
	for _, options := range []testdevice.Options{{Staged: true}, {Immediate: true}} {
		r := &rig{}
		kind := device.Kind{Name: "idle", Target: "x86-64", Find: func() ([]device.Device, error) { return []device.Device{idleDevice{testdevice.New(options)}}, nil }}
		r.Runtime = offload.New(settings.Settings{PinnedLimit: 128 << 20}, []device.Kind{kind}, r)
		r.register()
		thread := r.NewThread()
		must(t, r.data(thread, event.EnterData, cases["present data"]...))
		for name, clauses := range cases {
			lists, words := r.lists(clauses)
			args := kernelArgs(lists)
			allocations := testing.AllocsPerRun(50, func() {
				host[0] = uint64(pointee.Begin)
				_, err := thread.Target(0, 0, region, args)
				for _, construct := range []event.Construct{event.EnterData, event.Update, event.ExitData} {
					if err == nil && name != "firstprivate" {
						err = thread.Data(construct, 0, 0, &lists)
					}
				}
				must(t, err)
			})
			if runtime.KeepAlive(words); allocations > 0 {
				t.Errorf("constructs with %s allocate %v times on a device with %+v", name, allocations, options)
			}
		}
	}
}
