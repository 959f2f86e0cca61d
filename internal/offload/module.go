package offload

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"ferry/internal/abi"
	"ferry/internal/device"
	"ferry/internal/event"
	"ferry/internal/image"
	"ferry/internal/mapping"
	"ferry/internal/memory"
)

// module is a library on a device.
type module struct {
	device  *Device
	library *Library
	image   *image.Image
	backEnd device.Module

	loading   sync.Once
	failure   error
	published bool // guarded by Device.lock
	kernels   map[abi.HostAddr]*kernel
	globals   []mapping.Mapping
	indirect  memory.Block // the table of indirect functions
}

// load returns once the library is on the device, or has nothing for it.
func (d *Device) load(t *Thread, l *Library) error {
	d.lock.Lock()
	m := d.modules[l]
	if at := slices.IndexFunc(l.Images, d.BackEnd.Runs); m == nil && at >= 0 && len(l.Entries) > 0 && !l.gone.Load() {
		m = &module{device: d, library: l, image: l.Images[at]}
		d.modules[l] = m
	}
	d.lock.Unlock()
	if m == nil || l.gone.Load() {
		return nil
	}
	if preloader, is := d.BackEnd.(device.Preloader); is {
		if err := preloader.Preload(m.image); err != nil {
			return err
		}
	}
	installed := false
	m.loading.Do(func() {
		if err := d.install(t, m); err != nil {
			m.failure = fmt.Errorf("loading the %v image of %s: %w", m.image, l.Path, err)
		}
		installed = m.published
	})
	if installed {
		m.announce(event.Loaded)
	}
	return m.failure
}

func (d *Device) install(t *Thread, m *module) error {
	own, err := t.lane(d)
	if err != nil {
		return err
	}
	if m.backEnd, err = d.BackEnd.Load(m.image); err != nil {
		return err
	}
	calls, err := d.bindEntries(own.queue, m)
	if err == nil {
		err = d.describeTo(own.queue, m, calls)
	}
	if err == nil {
		err = cmp.Or(m.backEnd.Start(own.queue), device.Await(own.queue))
	}
	if err != nil || !d.publish(m) {
		return cmp.Or(err, m.unload())
	}
	d.runtime.host.Loaded()
	return nil
}

// bindEntries finds the device's side of each entry, and returns the indirect functions.
func (d *Device) bindEntries(q device.Queue, m *module) (calls []abi.IndirectCall, err error) {
	m.kernels = map[abi.HostAddr]*kernel{}
	for _, entry := range m.library.Entries {
		if entry.Kind == abi.KernelEntry {
			m.kernels[entry.Address] = &kernel{name: entry.Name, number: d.kernelCount.Add(1), module: m}
			continue
		}
		if _, kept := m.image.Symbols()[entry.Name]; !kept || entry.Kind == abi.RequiresEntry {
			continue // the device's linker drops a global that no kernel uses
		}
		global := mapping.Mapping{Begin: entry.Address, End: entry.Address + abi.HostAddr(entry.Size), Origin: entry.Address}
		if global.Device, err = m.backEnd.Global(entry.Name); err != nil {
			return nil, err
		}
		if pointer, is := m.library.hostPointers[entry.Name]; is && d.Table.Rules.Unified {
			err = writeValue(d, q, global.Device, []abi.DeviceAddr{pointer})
		}
		if entry.Kind == abi.IndirectEntry {
			// As a mapping of one byte, the function is found by any pointer to it that a region captures.
			global.End = global.Begin + 1
			global.Device, err = d.readPointer(q, global.Device)
			calls = append(calls, abi.IndirectCall{Host: global.Begin, Device: global.Device})
		}
		if err != nil {
			return nil, err
		}
		m.globals = append(m.globals, global)
	}
	return calls, nil
}

// describeTo fills in the device environment of a GPU image that has one.
func (d *Device) describeTo(q device.Queue, m *module, calls []abi.IndirectCall) error {
	if _, wanted := m.image.Symbols()[abi.DeviceEnvironmentSymbol]; !wanted {
		return nil
	}
	address, err := m.backEnd.Global(abi.DeviceEnvironmentSymbol)
	if err != nil {
		return err
	}
	if len(calls) > 0 {
		slices.SortFunc(calls, func(x, y abi.IndirectCall) int { return cmp.Compare(x.Host, y.Host) })
		if m.indirect, err = d.pool.Take(uintptr(len(calls))*unsafe.Sizeof(calls[0]), abi.PointerSize, 1); err != nil {
			return err
		}
		if err = writeValue(d, q, m.indirect.Address, calls); err != nil {
			return err
		}
	}
	s := &d.runtime.settings
	return writeValue(d, q, address, []abi.DeviceEnvironment{{
		DebugKind: s.DeviceDebug, Devices: uint32(len(d.runtime.Devices())), DeviceNumber: uint32(d.Number),
		SharedBytes: uint32(s.SharedBytes), ClockHertz: d.Info.ClockHertz,
		IndirectCalls: m.indirect.Address, IndirectCallCount: uint64(len(calls)),
		HardwareParallelism: uint64(d.Info.Units * warpsPerUnit),
	}})
}

// warpsPerUnit is the most warps that a unit of any supported GPU holds.
const warpsPerUnit = 64

// writeValue copies the runtime's own data to the device, and waits.
func writeValue[T any](d *Device, q device.Queue, to abi.DeviceAddr, values []T) error {
	defer runtime.KeepAlive(values)
	size := uintptr(len(values)) * unsafe.Sizeof(values[0])
	batch := memory.Batch{Segments: []memory.Segment{{Device: to, Host: abi.AddressOf(&values[0]), Size: size}}}
	return cmp.Or(d.mover.Send(q, &batch), device.Await(q), d.mover.Complete(&batch))
}

func (d *Device) readPointer(q device.Queue, from abi.DeviceAddr) (abi.DeviceAddr, error) {
	pointer := new(abi.DeviceAddr)
	batch := memory.Batch{Segments: []memory.Segment{{Device: from, Host: abi.AddressOf(pointer), Size: abi.PointerSize}}}
	err := cmp.Or(d.mover.Fetch(q, &batch), device.Await(q), d.mover.Complete(&batch))
	return *pointer, err
}

// publish makes a module's kernels and globals usable, unless its library has just been unloaded.
func (d *Device) publish(m *module) bool {
	d.lock.Lock()
	defer d.lock.Unlock()
	if m.library.gone.Load() {
		return false
	}
	// Libraries can share a weak global. The first one's copy is the one that constructs map to.
	var scratch mapping.Plan
	m.globals = slices.DeleteFunc(m.globals, func(global mapping.Mapping) bool {
		return d.Table.Declare(&scratch, global, mapping.Declared) != nil
	})
	m.published = true
	d.listKernels()
	return true
}

// listKernels replaces the map that launches read without a lock. The caller holds d.lock.
func (d *Device) listKernels() {
	kernels := map[abi.HostAddr]*kernel{}
	for _, m := range d.modules {
		if m.published {
			for address, k := range m.kernels {
				kernels[address] = k
			}
		}
	}
	d.kernels.Store(&kernels)
}

// retire runs a library's destructors and, unless the process is exiting, unloads it.
func (d *Device) retire(t *Thread, l *Library, exiting bool) error {
	d.lock.Lock()
	m := d.modules[l]
	loaded := m != nil && m.published
	if !exiting {
		delete(d.modules, l)
		d.listKernels()
	}
	d.lock.Unlock()
	if !loaded {
		return nil
	}
	d.drain()
	own, err := t.lane(d)
	if err == nil {
		err = cmp.Or(m.backEnd.Stop(own.queue), device.Await(own.queue))
	}
	if exiting {
		return err
	}
	m.announce(event.Unloaded)
	var scratch mapping.Plan
	for _, global := range m.globals {
		err = errors.Join(err, d.Table.Withdraw(&scratch, global.Begin, mapping.Declared))
	}
	return errors.Join(err, m.unload())
}

func (m *module) announce(kind event.Kind) {
	if event.Heard() {
		event.Emit(event.Event{Kind: kind, Device: m.device.Number, Module: &event.Module{Key: m.library.Key, Image: m.image}})
	}
}

func (m *module) unload() error { return errors.Join(m.indirect.Release(), m.backEnd.Unload()) }
