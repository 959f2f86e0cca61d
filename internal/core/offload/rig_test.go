package offload_test

import (
	"runtime"
	"sync"

	"pgregory.net/rapid"

	"ferry/internal/abi"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/host/settings"
	"ferry/test/testdevice"
)

// setup is the device and the settings that a test runs with.
type setup struct {
	testdevice.Options
	PoolLimit, PinnedLimit uintptr
	ZeroCopy               bool
}

func drawSetup(t *rapid.T) setup {
	return setup{
		Options: testdevice.Options{
			Staged:    rapid.IntRange(0, 3).Draw(t, "unstaged") < 3,
			Unpooled:  rapid.IntRange(0, 3).Draw(t, "unpooled") == 3,
			Immediate: rapid.IntRange(0, 7).Draw(t, "immediate") == 7,
			Seed:      rapid.Uint64().Draw(t, "seed"),
		},
		PoolLimit:   rapid.SampledFrom([]uintptr{64 << 20, 0}).Draw(t, "pool limit"),
		PinnedLimit: rapid.SampledFrom([]uintptr{16 << 20, 16 << 20, 0}).Draw(t, "pinned limit"),
		ZeroCopy:    rapid.Bool().Draw(t, "zero copy"),
	}
}

// rig is a runtime with one test device and one library, which it calls as compiled code would.
type rig struct {
	*offload.Runtime
	backEnd *testdevice.Device
	device  *offload.Device

	lock    sync.Mutex
	bodies  []kernelBody
	mappers [][]abi.Item
}

// kernelBody gets the addresses of the items that are kernel parameters.
type kernelBody func(m testdevice.Memory, parameters []uint64)

// Neither address is ever followed.
const (
	libraryKey abi.HostAddr = 0x10
	region     abi.HostAddr = 0x20
)

func newRig(s setup, globals ...abi.Entry) *rig {
	r := &rig{backEnd: testdevice.New(s.Options)}
	r.backEnd.Kernel = func(m testdevice.Memory, args []uint64) {
		r.lock.Lock()
		body := r.bodies[args[1]]
		r.lock.Unlock()
		body(m, args[2:])
	}
	r.Runtime = offload.New(settings.Settings{PoolLimit: &s.PoolLimit, PinnedLimit: s.PinnedLimit, ZeroCopy: s.ZeroCopy}, []device.Kind{r.backEnd.Kind()}, r)
	r.register(globals...)
	return r
}

func (r *rig) register(globals ...abi.Entry) {
	entries := append([]abi.Entry{{Kind: abi.KernelEntry, Address: region, Name: "kernel"}}, globals...)
	r.Register(offload.NewLibrary(libraryKey, "the test", [][]byte{testdevice.Image(entries)}, entries))
	r.device = r.Devices()[0]
}

func (*rig) Policy() (disabled, mandatory bool) { return false, true }
func (*rig) Warn(err error)                     { panic(err) }
func (*rig) Loaded()                            {}
func (*rig) Opening()                           {}

func (r *rig) Expand(items []abi.Item, mapper abi.HostAddr, _ abi.Item) []abi.Item {
	r.lock.Lock()
	defer r.lock.Unlock()
	return append(items, r.mappers[mapper-1]...)
}

// clause is a list item, and the components that its mapper gives, if it has one.
type clause struct {
	abi.Item
	components []abi.Item
}

func itemOf[T any](variable *T, size uintptr, mapType abi.MapType) clause {
	return clause{Item: abi.Item{Base: abi.AddressOf(variable), Begin: abi.AddressOf(variable), Size: size, Type: mapType}}
}

// lists lays clauses out as clang does. The second result keeps the arrays alive.
func (r *rig) lists(clauses []clause) (abi.Lists, []uint64) {
	n := len(clauses)
	words := make([]uint64, 5*n+1)
	r.lock.Lock()
	defer r.lock.Unlock()
	for i, c := range clauses {
		words[i], words[n+i], words[2*n+i], words[3*n+i] = uint64(c.Base), uint64(c.Begin), uint64(c.Size), uint64(c.Type)
		if c.components != nil {
			r.mappers = append(r.mappers, c.components)
			words[4*n+i] = uint64(len(r.mappers))
		}
	}
	array := func(i int) abi.HostAddr { return abi.AddressOf(&words[i*n]) }
	return abi.Lists{Count: n, Bases: array(0), Begins: array(1), Sizes: array(2), Types: array(3), Mappers: array(4)}, words
}

func (r *rig) data(t *offload.Thread, construct event.Construct, clauses ...clause) error {
	lists, words := r.lists(clauses)
	defer runtime.KeepAlive(words)
	return t.Data(construct, 0, 0, &lists)
}

func (r *rig) target(t *offload.Thread, body kernelBody, clauses ...clause) error {
	r.lock.Lock()
	number := clause{Item: abi.Item{Base: abi.HostAddr(len(r.bodies)), Type: abi.Literal | abi.KernelParameter}}
	r.bodies = append(r.bodies, body)
	r.lock.Unlock()
	l, words := r.lists(append([]clause{number}, clauses...))
	defer runtime.KeepAlive(words)
	ran, err := t.Target(0, 0, region, kernelArgs(l))
	if !ran && err == nil {
		panic("the region was left to the host")
	}
	return err
}

func kernelArgs(l abi.Lists) *abi.KernelArgs {
	return &abi.KernelArgs{
		Version: abi.KernelArgsVersion, Count: uint32(l.Count), Bases: l.Bases, Begins: l.Begins, Sizes: l.Sizes, Types: l.Types, Mappers: l.Mappers,
	}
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
