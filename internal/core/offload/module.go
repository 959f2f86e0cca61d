package offload

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/memory"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/spin"
)

// module is a library on a device.
type module struct {
	device  *Device
	library *Library
	image   *image.Image
	backEnd device.Module

	providers      map[string]*module // the modules that define what its image lacks, by symbol
	linked         []*module          // see linkedModules
	offersIndirect bool

	// Images may need each other, so all are loaded before any is linked, and linked before any starts.
	loading, linking, starting step

	published     bool // guarded by Device.lock
	kernels       map[addr.Host]*kernel
	indirect      memory.Block // the table of indirect functions
	hostCalls     addr.Device  // that table on a CPU device, in pinned memory
	indirectCount int
	report        addr.Device // pinned memory, where its kernels say why they failed

	// These change under variables.lock.
	variables  map[*variable]bool
	redirected map[string]addr.Device // the variables for which its code uses another image's copy
	left       bool
}

// step is done by the first thread that needs it, and every thread gets its result.
type step struct {
	once    sync.Once
	failure error
}

func (m *module) take(s *step, work func() error) error {
	s.once.Do(func() {
		defer spentStarting(event.Loading, m.device.Number, spin.Now())
		if err := work(); err != nil {
			s.failure = fmt.Errorf("loading the %v image of %s: %w", m.image, m.library.Path, err)
		}
	})
	return s.failure
}

// moduleOf returns the module of a library that has an image for d. The caller holds d.lock.
func (d *Device) moduleOf(l *Library, libraries []*Library) *module {
	m := d.modules[l]
	if m == nil {
		m = &module{device: d, library: l, image: d.imageOf(l)}
		m.offersIndirect = slices.ContainsFunc(l.Entries, func(e request.Entry) bool { return e.Kind == request.IndirectEntry })
		m.variables, m.redirected = map[*variable]bool{}, map[string]addr.Device{}
		d.modules[l] = m
		d.findProviders(m, libraries)
	}
	return m
}

// load returns once the library and those that it needs are on the device, or it has nothing for it.
func (d *Device) load(t *Thread, l *Library, libraries []*Library) error {
	var needed []*module
	d.lock.Lock()
	if len(l.Entries) > 0 && !l.gone.Load() && d.imageOf(l) != nil {
		needed = d.moduleOf(l, libraries).linkedModules()
	}
	d.lock.Unlock()
	for _, phase := range []func(*module) error{
		(*module).open,
		func(m *module) error { return m.take(&m.linking, m.link) },
		func(m *module) error { return m.start(t) },
	} {
		for _, m := range needed {
			if err := phase(m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *module) open() error {
	if preloader, is := m.device.BackEnd.(device.Preloader); is {
		began := spin.Now()
		err := preloader.Preload(m.image)
		if spentStarting(event.Loading, m.device.Number, began); err != nil {
			return err
		}
	}
	return m.take(&m.loading, func() (err error) {
		m.backEnd, err = m.device.BackEnd.Load(m.image)
		return err
	})
}

func (m *module) start(t *Thread) error {
	installed := false
	err := m.take(&m.starting, func() (err error) {
		installed, err = m.device.install(t, m)
		return err
	})
	if installed {
		m.announce(event.Loaded)
	}
	return err
}

func (d *Device) install(t *Thread, m *module) (installed bool, err error) {
	own, err := t.queue(d)
	if err = cmp.Or(err, d.catchUp()); err != nil {
		return false, cmp.Or(err, d.discard(m))
	}
	m.linked = m.linkedModules()
	calls, err := d.bindEntries(own.Queue, m)
	if err == nil {
		err = m.joinUnlisted(own.Queue)
	}
	if err == nil {
		err = d.describeTo(own.Queue, m, calls)
	}
	if err == nil {
		err = cmp.Or(m.runAmongTwins(own.Queue, m.backEnd.Start), device.Await(own.Queue))
	}
	if err != nil || !d.publish(m) {
		return false, cmp.Or(err, d.discard(m))
	}
	d.runtime.host.Loaded()
	return true, nil
}

// joinUnlisted records the variables that have no entry, but that libraries may share.
func (m *module) joinUnlisted(q device.Queue) error {
	for name, symbol := range m.image.Symbols() {
		host, onHost := m.library.hostSymbols[name]
		if isShared := onHost && m.image.IsVariable(name) || m.image.IsInlineStatic(name); !isShared {
			continue
		}
		address, lacking := m.backEnd.Global(name)
		if lacking != nil {
			continue // a variable in a team's own memory has no address
		}
		end := host.address + addr.Host(symbol.Size)
		if err := m.join(q, name, mapping.Mapping{Begin: host.address, End: end, Device: address}); err != nil {
			return err
		}
	}
	return nil
}

// bindEntries finds the device's side of each entry, and returns the indirect functions and virtual tables.
func (d *Device) bindEntries(q device.Queue, m *module) (calls []indirectCall, err error) {
	m.kernels = map[addr.Host]*kernel{}
	for _, entry := range m.library.Entries {
		if entry.Kind == request.KernelEntry {
			m.kernels[entry.Address] = &kernel{name: entry.Name, number: d.kernelCount.Add(1), module: m}
			continue
		}
		if _, kept := m.image.Symbols()[entry.Name]; !kept || entry.Kind == request.RequiresEntry {
			continue // the device's linker drops a global that no kernel uses
		}
		global := mapping.Mapping{Begin: entry.Address, End: entry.Address + addr.Host(entry.Size), Origin: entry.Address}
		if global.Device, err = m.backEnd.Global(entry.Name); err != nil {
			return nil, err
		}
		if entry.Kind == request.TableEntry {
			table, err := d.readPointer(q, global.Device)
			if err != nil {
				return nil, err
			}
			for offset := uintptr(0); offset < entry.Size; offset += addr.PointerSize { // an object points into its table
				calls = append(calls, indirectCall{Host: entry.Address + addr.Host(offset), Device: table + addr.Device(offset)})
			}
			continue
		}
		if entry.Target != 0 && d.isUnified() {
			err = writeValue(d, q, global.Device, []addr.Host{entry.Target})
		}
		if entry.Kind == request.IndirectEntry {
			// As a mapping of one byte, the function is found by any pointer to it that a region captures.
			global.End = global.Begin + 1
			global.Device, err = d.readPointer(q, global.Device)
			calls = append(calls, indirectCall{Host: global.Begin, Device: global.Device})
		}
		if err == nil {
			err = m.join(q, entry.Name, global)
		}
		if err != nil {
			return nil, err
		}
	}
	return calls, nil
}

func (m *module) hasEnvironment() bool {
	for name := range m.library.convention.Environments(&Surroundings{}) {
		if _, has := m.image.Symbols()[name]; has {
			return true
		}
	}
	return false
}

// placeCalls puts a table of the calls where kernels can read it.
func (d *Device) placeCalls(q device.Queue, m *module, calls []indirectCall) (err error) {
	if len(calls) == 0 {
		return nil
	}
	slices.SortFunc(calls, func(x, y indirectCall) int { return cmp.Compare(x.Host, y.Host) })
	bytes := uintptr(len(calls)) * unsafe.Sizeof(calls[0])
	if !d.Info.IsGPU() { // the checker would take a block of the pool for a mapping
		if m.hostCalls, err = d.BackEnd.Alloc(device.Pinned, bytes); err == nil {
			copy(addr.Array[indirectCall](addr.Host(m.hostCalls), len(calls)), calls)
		}
		return err
	}
	if m.indirect, err = d.pool.Take(bytes, addr.PointerSize, 1); err != nil {
		return err
	}
	return writeValue(d, q, m.indirect.Address, calls)
}

// describeTo fills in the device environment of an image that has one. An x86-64 image has it only for its calls.
func (d *Device) describeTo(q device.Queue, m *module, calls []indirectCall) error {
	if !d.Info.IsGPU() && (len(calls) == 0 || !m.hasEnvironment()) {
		return nil
	}
	err := d.placeCalls(q, m, calls)
	if err != nil {
		return err
	}
	m.indirectCount = len(calls)
	if bytes := m.library.convention.ReportBytes(m.image); bytes > 0 {
		if m.report, err = d.BackEnd.Alloc(device.Pinned, bytes); err != nil {
			return err
		}
		clear(addr.Host(m.report).Bytes(bytes))
	}
	return d.writeEnvironments(q, m)
}

func (d *Device) writeEnvironments(q device.Queue, m *module) error {
	s := &d.runtime.settings
	for name, contents := range m.library.convention.Environments(&Surroundings{
		Number: d.Number, Devices: len(d.runtime.Devices()), Warps: d.Info.Units * warpsPerUnit,
		Debug: s.DeviceDebug, SharedBytes: uint32(s.SharedBytes), MostTeams: d.Teams().Count, ClockHertz: d.Info.ClockHertz,
		IndirectCalls: cmp.Or(m.hostCalls, m.indirect.Address), IndirectCallCount: m.indirectCount, Report: m.report,
	}) {
		symbol, wanted := m.image.Symbols()[name]
		if !wanted {
			continue
		}
		address, err := m.backEnd.Global(name)
		if err == nil { // an older image has fewer fields
			err = writeValue(d, q, address, contents[:min(uint64(len(contents)), symbol.Size)])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lastWords returns what a kernel of the device said of its failure, and that kernel's image.
func (d *Device) lastWords() (*request.LastWords, *image.Image) {
	d.lock.Lock()
	defer d.lock.Unlock()
	for _, m := range d.modules {
		if !m.published || m.report == 0 {
			continue
		}
		if words := m.library.convention.LastWords(addr.Host(m.report)); words != nil {
			return words, m.image
		}
	}
	return nil, nil
}

// warpsPerUnit is the most warps that a unit of any supported GPU holds.
const warpsPerUnit = 64

// writeValue copies the runtime's own data to the device, and waits.
func writeValue[T any](d *Device, q device.Queue, to addr.Device, values []T) error {
	defer runtime.KeepAlive(values)
	return d.transfer(q, d.mover.Send, []memory.Segment{segmentOf(to, values)})
}

// Read copies device memory through a queue that a listener was shown, once its earlier work is complete.
func (d *Device) Read(q device.Queue, into []byte, from addr.Device) error {
	defer runtime.KeepAlive(into)
	if err := device.Await(q); err != nil || len(into) == 0 {
		return err
	}
	return d.transfer(q, d.mover.Fetch, []memory.Segment{segmentOf(from, into)})
}

func (d *Device) readPointer(q device.Queue, from addr.Device) (addr.Device, error) {
	pointer := make([]addr.Device, 1)
	err := d.transfer(q, d.mover.Fetch, []memory.Segment{segmentOf(from, pointer)})
	return pointer[0], err
}

func segmentOf[T any](address addr.Device, values []T) memory.Segment {
	return memory.Segment{Device: address, Host: addr.Of(&values[0]), Size: uintptr(len(values)) * unsafe.Sizeof(values[0])}
}

// transfer copies segments with the mover's Send or Fetch, and waits.
func (d *Device) transfer(q device.Queue, move func(device.Queue, *memory.Batch) error, segments []memory.Segment) error {
	if len(segments) == 0 {
		return nil
	}
	batch := memory.Batch{Segments: segments}
	return cmp.Or(move(q, &batch), device.Await(q), d.mover.Complete(&batch))
}

// publish makes a module's kernels and globals usable, unless its library has just been unloaded.
func (d *Device) publish(m *module) bool {
	d.lock.Lock()
	defer d.lock.Unlock()
	if m.library.gone.Load() {
		return false
	}
	var scratch mapping.Plan
	for v := range m.variables {
		if v.Origin != 0 && !v.declared { // only a variable that has an entry can be mapped
			v.declared = d.Table.Declare(&scratch, v.Mapping, mapping.Declared) == nil
		}
	}
	m.published = true
	d.listKernels()
	return true
}

// listKernels replaces the map that launches read without a lock. The caller holds d.lock.
func (d *Device) listKernels() {
	kernels := map[addr.Host]*kernel{}
	for _, m := range d.modules {
		if m.published {
			for address, k := range m.kernels {
				kernels[address] = k
			}
		}
	}
	d.kernels.Store(&kernels)
}

func (m *module) announce(kind event.Kind) {
	if event.Heard() {
		event.Emit(event.Event{Kind: kind, Device: m.device.Number, Module: &event.Module{Key: m.library.Key, Image: m.image, Calls: m.hostCalls}})
	}
}
