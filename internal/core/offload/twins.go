package offload

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/core/memory"
	"ferry/internal/device"
	"ferry/internal/host/loader"
)

// variable is one object of the host, such as an inline variable, of which several images may each hold
// a copy. The first copy is the one that constructs map to. A later image's code is redirected to it
// where that can be done. Otherwise that image's copy is a twin, which is made to agree with the first
// before and after each kernel that can use either.
type variable struct {
	mapping.Mapping
	name     string
	owner    *module // whose image holds the first copy; it stays loaded for the other holders
	holders  int     // the modules that have it
	twins    []*twin
	declared bool // it is in the present table; guarded by Device.lock
	told     bool
}

type twin struct {
	module  *module
	address addr.Device
	agreed  []byte // the value when it last agreed with the first copy
}

// variables are a device's. Their lock comes after Device.lock, and is never held across a kernel.
type variables struct {
	lock    sync.Mutex
	byHost  map[addr.Host]*variable
	byName  map[string]*variable // the statics of inline functions, which the host's code may lack
	twinned []*variable

	// Kernels of one module at a time use the twins, so that atomic updates all meet in one copy.
	turn    *module
	running int
	vacant  sync.Cond
}

// join records m's copy of a variable. A twin starts with the value that the variable has reached.
// The place begins at 0 if the host has no such variable.
func (m *module) join(q device.Queue, name string, place mapping.Mapping) error {
	all := &m.device.variables
	all.lock.Lock()
	defer all.lock.Unlock()
	if m.library.gone.Load() {
		return nil // the address may be another library's by now
	}
	v, isStatic := all.byHost[place.Begin], m.image.IsInlineStatic(name)
	if named := all.byName[name]; v == nil && isStatic && named != nil && (place.Begin == 0 || named.Begin == 0) {
		v = named
	}
	if v == nil || v.holders == 1 && !v.owner.left && v.owner.library.gone.Load() {
		v = &variable{Mapping: place, name: name, owner: m}
		if place.Begin != 0 {
			all.byHost[place.Begin] = v
		}
		if isStatic {
			all.byName[name] = v
		}
	}
	if v.Size() != place.Size() || m.variables[v] {
		return nil
	}
	m.variables[v] = true
	v.holders++
	if v.owner == m || !m.image.IsVariable(name) || !v.owner.image.IsVariable(v.name) || loader.IsConstant(v.Begin) {
		return nil // the copies of a constant are equal for good
	}
	if done, err := m.redirect(name, v.Device); done || err != nil {
		return err
	}
	fresh := &twin{module: m, address: place.Device, agreed: make([]byte, v.Size())}
	if v.twins = append(v.twins, fresh); len(v.twins) == 1 {
		all.twinned = append(all.twinned, v)
	}
	m.device.hasTwins.Store(true)
	if err := m.device.transfer(q, m.device.mover.Fetch, []memory.Segment{segmentOf(v.Device, fresh.agreed)}); err != nil {
		return err
	}
	return writeValue(m.device, q, fresh.address, fresh.agreed)
}

// redirect tries to make m's code use another copy of a variable. The caller holds variables.lock.
func (m *module) redirect(name string, to addr.Device) (done bool, err error) {
	code, is := m.backEnd.(device.Linkable)
	// Another image that needs the name may have been linked to m's copy already.
	if !is || slices.ContainsFunc(m.device.runtime.Libraries(), func(l *Library) bool { return l.foreign[name] }) {
		return false, nil
	}
	if done, err = code.Redirect(name, to); done {
		m.redirected[name] = to
	}
	return done, err
}

// addressOf returns where m's code finds one of its symbols.
func (m *module) addressOf(name string) (addr.Device, error) {
	m.device.variables.lock.Lock()
	address, is := m.redirected[name]
	m.device.variables.lock.Unlock()
	if is {
		return address, nil
	}
	return m.backEnd.Global(name)
}

// leave forgets m's copies, and returns the variables that no library has any more.
func (m *module) leave() (ended []*variable) {
	all := &m.device.variables
	all.lock.Lock()
	defer all.lock.Unlock()
	m.left = true
	for v := range m.variables {
		v.twins = slices.DeleteFunc(v.twins, func(t *twin) bool { return t.module == m })
		if v.holders--; v.holders == 0 {
			ended = append(ended, v)
		}
		if v.holders == 0 && all.byHost[v.Begin] == v {
			delete(all.byHost, v.Begin)
		}
		if v.holders == 0 && all.byName[v.name] == v {
			delete(all.byName, v.name)
		}
	}
	all.twinned = slices.DeleteFunc(all.twinned, func(v *variable) bool { return len(v.twins) == 0 })
	m.device.hasTwins.Store(len(all.twinned) > 0)
	return ended
}

// launch enqueues one of m's kernels.
func (m *module) launch(q device.Queue, launch *device.Launch) error {
	if !m.device.hasTwins.Load() {
		return q.Launch(launch)
	}
	return m.runAmongTwins(q, func(q device.Queue) error { return q.Launch(launch) })
}

// runAmongTwins enqueues code of m. If that code can use a variable that has twins, it also waits for it.
func (m *module) runAmongTwins(q device.Queue, enqueue func(device.Queue) error) error {
	all := &m.device.variables
	all.lock.Lock()
	involved := slices.ContainsFunc(all.twinned, func(v *variable) bool {
		return slices.ContainsFunc(m.linked, func(m *module) bool { return m.variables[v] }) ||
			slices.ContainsFunc(v.twins, (*twin).isCalledIndirectly)
	})
	all.lock.Unlock()
	if !involved {
		return enqueue(q)
	}
	if err := device.Await(q); err != nil {
		return err
	}
	all.lock.Lock()
	defer all.lock.Unlock()
	for all.running > 0 && all.turn != m {
		all.vacant.Wait()
	}
	if err := m.reconcile(q, false); err != nil {
		return err
	}
	all.turn = m
	all.running++
	all.lock.Unlock()
	err := cmp.Or(enqueue(q), device.Await(q))
	all.lock.Lock()
	if all.running--; all.running == 0 {
		all.vacant.Broadcast()
	}
	if err != nil {
		return err
	}
	return m.reconcile(q, true)
}

func (t *twin) isCalledIndirectly() bool { return t.module.offersIndirect }

// A twin of up to this size is compared even for code that is not linked to its image, which may
// still get there through a pointer or a virtual function.
const smallTwinBytes = 4 << 10

// replica is a twin with the value that was just read from it.
type replica struct {
	twin  *twin
	value []byte
}

// reconcile carries each changed byte from a twin to the first copy, or from there to the twin.
// Bytes that have not changed are not written, since other threads may be changing them.
func (m *module) reconcile(q device.Queue, afterCode bool) error {
	d := m.device
	var reads, writes []memory.Segment
	firsts, replicas := map[*variable][]byte{}, map[*variable][]replica{}
	for _, v := range d.variables.twinned {
		for _, t := range v.twins {
			if v.Size() > smallTwinBytes && !slices.Contains(m.linked, t.module) && !t.isCalledIndirectly() {
				continue
			}
			if firsts[v] == nil {
				firsts[v] = make([]byte, v.Size())
				reads = append(reads, segmentOf(v.Device, firsts[v]))
			}
			r := replica{t, make([]byte, v.Size())}
			replicas[v], reads = append(replicas[v], r), append(reads, segmentOf(t.address, r.value))
		}
	}
	if err := d.transfer(q, d.mover.Fetch, reads); err != nil {
		return err
	}
	for v, first := range firsts {
		merged, err := v.merge(first, replicas[v])
		if err != nil {
			return err
		}
		if afterCode && !v.told && !bytes.Equal(merged, replicas[v][0].twin.agreed) {
			if holders := m.holdersInReach(v, first, replicas[v]); len(holders) > 1 {
				v.told = true
				d.runtime.host.Warn(&SplitVariableError{Name: v.name, Libraries: [2]string(holders)})
			}
		}
		writes = appendChanges(writes, v.Device, first, merged)
		for _, r := range replicas[v] {
			// agreed keeps merged alive for the transfer.
			writes, r.twin.agreed = appendChanges(writes, r.twin.address, r.value, merged), merged
		}
	}
	return d.transfer(q, d.mover.Send, writes)
}

// merge adds the twins' changes to the first copy's value. A byte that changed in two copies has no right value.
func (v *variable) merge(first []byte, replicas []replica) ([]byte, error) {
	merged := bytes.Clone(first)
	for _, r := range replicas {
		for begin, end := range differences(r.twin.agreed, r.value) {
			if !bytes.Equal(merged[begin:end], r.twin.agreed[begin:end]) {
				return nil, &SplitVariableError{Name: v.name, Libraries: [2]string{v.owner.library.Path, r.twin.module.library.Path}, Lost: true}
			}
			copy(merged[begin:end], r.value[begin:end])
		}
	}
	return merged, nil
}

// holdersInReach names the libraries whose copy of v the code of m is linked to, or has just changed.
func (m *module) holdersInReach(v *variable, first []byte, replicas []replica) (paths []string) {
	usesFirst := func(user *module) bool {
		return user.variables[v] && !slices.ContainsFunc(v.twins, func(t *twin) bool { return t.module == user })
	}
	if slices.ContainsFunc(m.linked, usesFirst) || !bytes.Equal(first, replicas[0].twin.agreed) {
		paths = append(paths, v.owner.library.Path)
	}
	for _, r := range replicas {
		if slices.Contains(m.linked, r.twin.module) || !bytes.Equal(r.value, r.twin.agreed) {
			paths = append(paths, r.twin.module.library.Path)
		}
	}
	return paths
}

func appendChanges(segments []memory.Segment, to addr.Device, old, wanted []byte) []memory.Segment {
	for begin, end := range differences(old, wanted) {
		segments = append(segments, segmentOf(to+addr.Device(begin), wanted[begin:end]))
	}
	return segments
}

// differences yields the beginning and end of each run of bytes in which x and y differ.
func differences(x, y []byte) func(yield func(begin, end int) bool) {
	return func(yield func(begin, end int) bool) {
		if bytes.Equal(x, y) {
			return
		}
		for end := 0; end < len(x); end++ {
			begin := end
			for end < len(x) && x[end] != y[end] {
				end++
			}
			if end > begin && !yield(begin, end) {
				return
			}
		}
	}
}

// SplitVariableError says that a kernel wrote a variable of which it can reach two libraries' copies.
type SplitVariableError struct {
	Name      string
	Libraries [2]string
	Lost      bool // it wrote the same bytes of both
}

func (e *SplitVariableError) Error() string {
	return fmt.Sprintf("%s and %s each have a device copy of %s", e.Libraries[0], e.Libraries[1], e.Name)
}
