package offload_test

import (
	"sync"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/front/llvm"
	"ferry/internal/host/settings"
	"ferry/test/testdevice"
)

// setup is the device and the settings that a test runs with.
type setup struct {
	testdevice.Options
	PoolLimit, PinnedLimit uintptr
	ZeroCopy, RunAhead     bool
	ShortKernels           bool // they count as short without being timed
}

func drawSetup(t *rapid.T) setup {
	return setup{
		Options: testdevice.Options{
			Staged:    rapid.IntRange(0, 3).Draw(t, "unstaged") < 3,
			Unpooled:  rapid.IntRange(0, 3).Draw(t, "unpooled") == 3,
			Immediate: rapid.IntRange(0, 7).Draw(t, "immediate") == 7,
			Seed:      rapid.Uint64().Draw(t, "seed"),
		},
		PoolLimit:    rapid.SampledFrom([]uintptr{64 << 20, 0}).Draw(t, "pool limit"),
		PinnedLimit:  rapid.SampledFrom([]uintptr{16 << 20, 16 << 20, 0}).Draw(t, "pinned limit"),
		ZeroCopy:     rapid.Bool().Draw(t, "zero copy"),
		RunAhead:     rapid.Bool().Draw(t, "run ahead"),
		ShortKernels: rapid.IntRange(0, 3).Draw(t, "timed kernels") < 3,
	}
}

// rig is a runtime with one test device and one library, which it calls as compiled code would.
type rig struct {
	*offload.Runtime
	backEnd *testdevice.Device
	device  *offload.Device
	setup   setup

	lock   sync.Mutex
	bodies []kernelBody
}

// kernelBody gets the addresses of the items that are kernel parameters.
type kernelBody func(m testdevice.Memory, parameters []uint64)

// Neither address is ever followed.
const (
	libraryKey addr.Host = 0x10
	region     addr.Host = 0x20
)

func newRig(s setup, globals ...request.Entry) *rig {
	r := &rig{backEnd: testdevice.New(s.Options), setup: s}
	r.backEnd.Kernel = func(m testdevice.Memory, args []uint64) {
		r.lock.Lock()
		body := r.bodies[args[1]]
		r.lock.Unlock()
		body(m, args[2:])
	}
	r.Runtime = offload.New(settings.Settings{PoolLimit: &s.PoolLimit, PinnedLimit: s.PinnedLimit, ZeroCopy: s.ZeroCopy, RunAhead: s.RunAhead}, []device.Kind{r.backEnd.Kind()}, r)
	r.register(globals...)
	return r
}

func (r *rig) register(globals ...request.Entry) {
	entries := append([]request.Entry{{Kind: request.KernelEntry, Address: region, Name: "kernel"}}, globals...)
	r.Register(offload.NewLibrary(libraryKey, "the test", [][]byte{testdevice.Image(entries)}, entries, llvm.Convention19{}))
	r.device = r.Devices()[0]
}

func (*rig) Policy() (disabled, mandatory bool) { return false, true }
func (*rig) Warn(err error)                     { panic(err) }
func (*rig) Loaded()                            {}
func (*rig) Aside() func(func() error) error    { panic("the test device is never started early") }
func (*rig) Opening()                           {}

// clause is a list item, and the components that its mapper gives, if it has one.
type clause struct {
	request.Item
	components []request.Item
}

func itemOf[T any](variable *T, size uintptr, mapType request.MapType) clause {
	return clause{Item: request.Item{Base: addr.Of(variable), Begin: addr.Of(variable), Size: size, Type: mapType}}
}

// clauses is a construct's request.Items.
type clauses []clause

func (all clauses) Append(items []request.Item) []request.Item {
	for _, c := range all {
		items = append(items, c.Item)
	}
	for i, c := range all {
		if first := len(items); c.components != nil {
			items = append(items, c.components...)
			items[i].Adopt(items[first:])
		}
	}
	return items
}

func (all clauses) ReadSole(item *request.Item) bool {
	if len(all) != 1 {
		return false
	}
	*item = all[0].Item
	return all[0].components == nil
}

func (all clauses) Return(i int, address addr.Device) { all[i].Base = addr.Host(address) }

func (r *rig) data(t *offload.Thread, construct event.Construct, items ...clause) error {
	return t.Data(construct, 0, 0, clauses(items))
}

func (r *rig) target(t *offload.Thread, body kernelBody, items ...clause) error {
	r.lock.Lock()
	number := clause{Item: request.Item{Base: addr.Host(len(r.bodies)), Type: request.Literal | request.KernelParameter}}
	r.bodies = append(r.bodies, body)
	r.lock.Unlock()
	launch, all := &request.Launch{Region: region}, append(clauses{number}, items...)
	if r.setup.ShortKernels {
		r.device.TrustAsShort(launch, all)
	}
	ran, err := t.Target(0, 0, launch, all)
	if !ran && err == nil {
		panic("the region was left to the host")
	}
	return err
}

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
