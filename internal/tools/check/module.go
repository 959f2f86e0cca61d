package check

import (
	"bytes"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/device/isolated"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/check/instrument"
	"ferry/internal/tools/debuginfo"
)

// module is an instrumented image on the device.
type module struct {
	*isolated.Module
	owner     *checked
	original  *image.Image
	size      uintptr
	names     *debuginfo.Object
	firstSite int
	sites     []instrument.Site
	globals   []*block

	initializers map[uint64]bool // the answers of initializesReduction, which is slow
}

// routinePrefix starts the names of the worker's checked versions of an image's imports.
const routinePrefix = "checked_"

var replaced = regexp.MustCompile(`^(mem|omp_|__kmpc_|pthread_mutex_)`)

func (d *checked) Load(original *image.Image) (device.Module, error) {
	names := debuginfo.Image(original.Bytes)
	how := instrument.Kernels{FirstSite: 1, Atomics: names.Atomics()}
	for i, name := range instrument.Routines {
		routine, err := d.Routine(routinePrefix + name)
		if err != nil {
			return nil, err
		}
		how.Routines[i] = uint64(routine)
	}
	d.loading.Lock()
	defer d.loading.Unlock()
	for _, m := range d.modules {
		how.FirstSite = max(how.FirstSite, m.firstSite+len(m.sites))
	}
	rewritten, err := instrument.Rewrite(original, how)
	if err != nil {
		return nil, fmt.Errorf("it cannot be checked: %w", err)
	}
	parsed, err := image.Parse(rewritten.Bytes)
	if err != nil {
		return nil, err
	}
	loaded, err := d.Device.Load(parsed)
	if err != nil {
		return nil, err
	}
	m := &module{Module: loaded.(*isolated.Module), owner: d, original: original, names: names, firstSite: how.FirstSite, sites: rewritten.Sites, initializers: map[uint64]bool{}}
	m.Origin = rewritten.Original
	m.Accesses = func(name string) ([]image.Operand, bool) {
		_, isAll := original.Accesses(name)
		return image.OperandsWithin(rewritten.Operands, original.Symbols()[name]), isAll
	}
	for _, segment := range parsed.ELF.Progs {
		m.size = max(m.size, uintptr(segment.Vaddr+segment.Memsz))
	}
	for _, address := range rewritten.Unchecked {
		d.checker.publish(findings.Warning, findings.Finding{
			Kind: "unchecked", Message: fmt.Sprintf("the device code at %v has an instruction that Ferry does not know, and runs unchecked", m.names.Code(address)),
		})
	}
	if m.asksFor(rewritten, "omp_get_team_num", "omp_get_num_teams") {
		d.seesTeams.Store(true)
	}
	if m.asksFor(rewritten, "omp_get_thread_num", "omp_get_num_threads") {
		d.seesThreads.Store(true)
	}
	fill(d.shadow(m.Bias, m.size), sound)
	d.checker.state.Lock()
	d.modules = append(d.modules, m)
	d.checker.state.Unlock()
	return m, m.redirectImports()
}

// asksFor reports whether the program's own code calls one of the routines. Flang's images have a runtime that does too.
func (m *module) asksFor(rewritten *instrument.Image, routines ...string) bool {
	var runtime []elf.Symbol
	for name, symbol := range m.original.Symbols() {
		if strings.HasPrefix(name, "__kmpc_") {
			runtime = append(runtime, symbol)
		}
	}
	return slices.ContainsFunc(routines, func(routine string) bool {
		return slices.ContainsFunc(rewritten.Calls[routine], func(call uint64) bool {
			return !slices.ContainsFunc(runtime, func(s elf.Symbol) bool { return call-s.Value < s.Size })
		})
	})
}

// redirectImports points the image's calls at the worker's checked routines.
func (m *module) redirectImports() error {
	for _, r := range m.original.References() {
		if !replaced.MatchString(r.Name) {
			continue
		}
		routine, err := m.owner.Routine(routinePrefix + r.Name)
		if err == nil && routine != 0 {
			err = m.SetSlot(r.Slot, routine)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *module) Unload() error {
	d := m.owner
	d.loading.Lock()
	defer d.loading.Unlock()
	d.checker.state.Lock()
	d.modules = slices.DeleteFunc(d.modules, func(other *module) bool { return other == m })
	d.checker.state.Unlock()
	return m.Module.Unload()
}

// placeOf returns the source of the instruction that made a call from instrumented code.
func (d *checked) placeOf(returnAddress addr.Device) (place debuginfo.Place, symbol string) {
	for _, m := range d.modules {
		if offset := uint64(returnAddress - 1 - m.Bias); offset < uint64(m.size) {
			address := m.Origin(offset)
			for name, s := range m.original.Symbols() {
				if address-s.Value < s.Size {
					symbol = name
				}
			}
			return m.names.Code(address), symbol
		}
	}
	return place, ""
}

func (d *checked) moduleOf(loaded *event.Module) *module {
	return d.modules[slices.IndexFunc(d.modules, func(m *module) bool { return m.original == loaded.Image })]
}

// declareGlobals mirrors the variables that are declared target. Their last copy is their initializer.
func (d *checked) declareGlobals(loaded *event.Module) {
	m := d.moduleOf(loaded)
	if loaded.Calls != 0 {
		table := d.heap.nearest(loaded.Calls)
		table.global = "the table of virtual functions"
		fill(d.shadow(table.address, table.size), sound)
	}
	for _, library := range d.checker.runtime.Libraries() {
		for _, entry := range library.Entries {
			if library.Key != loaded.Key || entry.Kind != request.GlobalEntry || strings.HasSuffix(entry.Name, "_decl_tgt_ref_ptr") {
				continue
			}
			address, lacking := m.Global(entry.Name)
			if lacking != nil || entry.Size == 0 || uintptr(m.original.Symbols()[entry.Name].Size) != entry.Size || d.mirrorsGlobal(entry.Address) {
				continue
			}
			b := &block{address: address, size: entry.Size, global: entry.Name}
			b.source = mapping.Mapping{Begin: entry.Address, End: entry.Address + addr.Host(entry.Size), Origin: entry.Address, Device: address}
			d.heap.addOutsider(b)
			m.globals = append(m.globals, b)
			initial, _ := m.original.Contents(entry.Name)
			d.trustInitializer(d.addMirror(b, &b.source, construct{}), initial)
		}
	}
}

// mirrorsGlobal reports whether another image holds the copy of a variable that constructs map to.
func (d *checked) mirrorsGlobal(host addr.Host) bool {
	return slices.ContainsFunc(d.modules, func(m *module) bool {
		return slices.ContainsFunc(m.globals, func(b *block) bool { return b.source.Begin == host })
	})
}

// trustInitializer leaves out the words that the loader or a constructor has set: the host's differ.
func (d *checked) trustInitializer(m *mirror, initial []byte) {
	now := d.bytes(m.Device, m.Size())
	d.watch.synchronize(m, 0, now)
	var zeros [addr.PointerSize]byte
	for at := 0; at < len(now); at += addr.PointerSize {
		word, wanted := now[at:min(at+addr.PointerSize, len(now))], zeros[:]
		if initial != nil {
			wanted = initial[at:]
		}
		if !bytes.HasPrefix(wanted, word) {
			m.setSynced(at, len(word), false)
		}
	}
}

func (d *checked) withdrawGlobals(unloaded *event.Module) {
	m := d.moduleOf(unloaded)
	for _, b := range m.globals {
		d.dropMirrors(b)
		d.heap.removeOutsider(b)
		fill(d.shadow(b.address, b.size), sound) // the image may stay loaded for other libraries
	}
	m.globals = nil
}
