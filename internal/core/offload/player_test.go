package offload_test

import (
	"errors"
	"fmt"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/test/testdevice"
)

// player takes the runtime and the model through a script side by side.
type player struct {
	*rig
	model
	script
	t       fataler
	thread  *offload.Thread
	order   offload.Order
	started []*offload.Task
	arena   []byte
	serial  int
	reached bool // a kernel that may not have run yet writes the host's memory

	stepsAhead int // that began while the device was behind

	lent  map[int]addr.Device // by the first cell of an association
	wrong []error             // what kernels saw; guarded by the device's lock
}

func newPlayer(t fataler, s setup, program script) *player {
	p := &player{t: t, script: program, arena: make([]byte, cells*program.CellBytes), lent: map[int]addr.Device{}}
	p.rig = newRig(s, request.Entry{Kind: request.GlobalEntry, Name: "declared", Address: p.address(firstDeclared), Size: p.size(span{firstDeclared, cells})})
	p.thread, p.order.Eager = p.NewThread(), program.Eager
	p.add(&storage{span: span{firstDeclared, cells}, infinite: true})
	p.assign(span{0, cells})
	if pin := p.backEnd.Pin; program.Pinned {
		if s.RunAhead { // which relies on hearing of it
			pin = p.device.Pin
		}
		_, err := pin(p.address(0), uintptr(len(p.arena)))
		must(t, err)
	}
	return p
}

func (p *player) address(cell int) addr.Host {
	return addr.Of(&p.arena[0]) + addr.Host(uintptr(cell)*p.CellBytes)
}

func (p *player) size(s span) uintptr { return uintptr(s.end-s.begin) * p.CellBytes }

// offsets returns where in a cell its value is: a number is at both ends.
func (p *player) offsets(cell int) []uintptr {
	if isPointer(cell) {
		return []uintptr{0}
	}
	return []uintptr{0, p.CellBytes - addr.PointerSize}
}

func (p *player) word(cell int, v value) uint64 {
	if isPointer(cell) {
		return uint64(p.address(v.number))
	}
	return uint64(v.number) * 0x0101010101010101
}

func (p *player) fresh() value {
	p.serial++
	return value{known: true, number: p.serial}
}

func (p *player) assign(s span) {
	for cell := s.begin; cell < s.end; cell++ {
		if p.host[cell] = p.fresh(); isPointer(cell) {
			p.host[cell].number %= cells
		}
		for _, offset := range p.offsets(cell) {
			*addr.At[uint64](p.address(cell) + addr.Host(offset)) = p.word(cell, p.host[cell])
		}
	}
}

// play returns an error that the model does not expect. Every other difference ends the test.
func (p *player) play(s step) error {
	items := p.conforming(s)
	refused, clauses := p.refuses(s.Construct, items), p.clauses(s, items)
	// A program has a firstprivate value at the construct, so it must have waited for the kernel that makes it.
	takesValue := p.reached && slices.ContainsFunc(items, func(i item) bool { return i.Type.Has(request.Private) })
	if p.thread.Order = &p.order; !s.NoWait || s.Action != construct || takesValue {
		if err := p.settle(); err != nil {
			return err
		}
		p.thread.Order = nil
	}
	switch {
	case s.Action == assign:
		p.assign(s.Items[0].span)
		return nil
	case s.Action == associate:
		return p.associate(s.Items[0].span)
	case refused.any():
		return p.wantRefusal(refused, errors.Join(p.call(s, clauses, nil), p.awaitAll()))
	}
	var accesses []access
	var stores map[int]value
	switch s.Construct {
	case event.EnterData:
		p.enter(items)
	case event.ExitData:
		p.exit(items)
	case event.Update:
		p.update(items)
	default:
		p.enter(items)
		accesses = p.kernel(items, p.fresh)
		stores = p.storeOnHost(s, items)
		p.exit(items)
	}
	return p.call(s, clauses, p.body(s, items, accesses, stores))
}

// storeOnHost returns the numbers that a kernel writes straight into pinned memory, and applies them.
// The kernel's own items are left alone, since their copies would race with it.
func (p *player) storeOnHost(s step, items []item) map[int]value {
	stores := map[int]value{}
	for cell := s.Reaches.begin; cell < s.Reaches.end && p.Pinned; cell++ {
		if !isPointer(cell) && !slices.ContainsFunc(items, func(i item) bool { return i.overlaps(span{cell, cell + 1}) }) {
			p.host[cell] = p.fresh()
			stores[cell] = p.host[cell]
			p.reached = true
		}
	}
	return stores
}

func (p *player) call(s step, clauses []clause, body kernelBody) error {
	defer func() { p.started = append(p.started, p.order.After...) }()
	if s.Construct == event.Target {
		return p.target(p.thread, body, clauses...)
	}
	return p.data(p.thread, s.Construct, clauses...)
}

func (p *player) wantRefusal(want refusal, err error) error {
	_, overlap := errors.AsType[*mapping.OverlapError](err)
	_, notPresent := errors.AsType[*mapping.NotPresentError](err)
	if errors.Is(err, testdevice.ErrInjected) {
		return err
	}
	if expected := overlap && want.overlap || notPresent && want.notPresent; !expected {
		p.t.Fatalf("want the refusal %+v, got %v", want, err)
	}
	return nil
}

// awaitAll waits for every task: one that fails need not wait for those before it.
func (p *player) awaitAll() (err error) {
	for _, task := range p.started {
		err = errors.Join(err, device.Await(task))
	}
	p.started, p.order.After = nil, nil
	return err
}

// clauses spells the items as clang would. A kernel gets one parameter for each, which points to its first cell.
func (p *player) clauses(s step, items []item) (clauses []clause) {
	var parameters []clause
	for _, i := range items {
		c := clause{Item: request.Item{Base: p.address(i.begin), Begin: p.address(i.begin), Size: p.size(i.span), Type: i.Type}}
		switch {
		case i.Type.Has(request.PointerAndObject):
			c.Base = p.address(i.Pointer)
		case i.Pointer != noPointer:
			c.Base = p.address(p.host[i.Pointer].number)
			if s.Construct != event.ExitData {
				clauses = append(clauses, clause{Item: request.Item{Base: p.address(i.Pointer), Begin: c.Begin, Size: addr.PointerSize, Type: request.Attach | i.Type&request.Always}})
			}
		}
		switch {
		case s.Construct != event.Target:
			clauses = append(clauses, c)
		case i.Pointer != noPointer || s.Mapper && i.takesStorage() && !i.Type.Has(request.Implicit):
			pointer := request.Item{Base: c.Begin, Begin: c.Begin, Type: request.KernelParameter | request.Implicit}
			clauses, parameters = append(clauses, c), append(parameters, clause{Item: pointer})
		default:
			c.Type |= request.KernelParameter
			parameters = append(parameters, c)
		}
	}
	if s.Mapper && len(clauses) > 0 {
		whole := clause{Item: request.Item{Base: clauses[0].Begin, Begin: clauses[0].Begin, Size: 1}}
		for _, c := range clauses {
			whole.components = append(whole.components, c.Item)
		}
		clauses = []clause{whole}
	}
	return append(parameters, clauses...)
}

func (p *player) body(s step, items []item, accesses []access, stores map[int]value) kernelBody {
	return func(m testdevice.Memory, parameters []uint64) {
		for cell, v := range stores {
			for _, offset := range p.offsets(cell) {
				m.Store(addr.Device(p.address(cell))+addr.Device(offset), p.word(cell, v))
			}
		}
		for _, a := range accesses {
			step := func(from addr.Device, fromCell, toCell int) addr.Device {
				return from + addr.Device(p.address(toCell)-p.address(fromCell))
			}
			first, firstCell := addr.Device(parameters[a.parameter]), items[a.parameter].begin
			if a.through != noPointer {
				first, firstCell = addr.Device(m.Load(step(first, firstCell, a.through))), a.origin
			}
			place := step(first, firstCell, a.cell)
			if err := p.compare("a kernel's", a.cell, a.old, func(offset uintptr) uint64 { return m.Load(place + addr.Device(offset)) }); err != nil {
				p.wrong = append(p.wrong, fmt.Errorf("%w, in %#v", err, s))
			}
			for _, offset := range p.offsets(a.cell) {
				if !isPointer(a.cell) {
					m.Store(place+addr.Device(offset), p.word(a.cell, a.new))
				}
			}
		}
	}
}

func (p *player) associate(s span) (err error) {
	if s.begin == s.end {
		return nil
	}
	if existing := p.at(s.begin); existing != nil && p.lent[existing.begin] != 0 && existing.held == 0 {
		address := p.lent[existing.begin]
		p.remove(existing)
		delete(p.lent, existing.begin)
		return errors.Join(p.thread.Disassociate(p.device, p.address(existing.begin)), p.thread.Free(p.device, address))
	}
	if len(p.overlapping(s)) > 0 {
		return nil
	}
	address, err := p.thread.Alloc(p.device, device.Global, p.size(s))
	if err != nil {
		return err
	}
	p.add(&storage{span: s, infinite: true})
	p.lent[s.begin] = address
	return p.thread.Associate(p.device, p.address(s.begin), p.size(s), address)
}

func (p *player) compare(whose string, cell int, want value, load func(offset uintptr) uint64) error {
	for _, offset := range p.offsets(cell) {
		if got := load(offset); want.known && got != p.word(cell, want) {
			return fmt.Errorf("%s cell %d holds %#x at byte %d, want %#x", whose, cell, got, offset, p.word(cell, want))
		}
	}
	return nil
}

// settle waits for deferred constructs, and compares the state with the model's. The device's memory
// is left out while work that the thread has run ahead of is still changing it.
func (p *player) settle() error {
	if err := errors.Join(p.order.Wait(), p.thread.Prepare(p.device)); err != nil {
		return err
	}
	p.reached = false
	table := p.device.Table.Snapshot()
	if got, want := p.describeTable(table), p.describeModel(); !slices.Equal(got, want) {
		p.t.Fatalf("the table has %v, want %v", got, want)
	}
	var wrong []error
	if p.device.IsBehind() {
		p.stepsAhead++
	} else {
		p.backEnd.Inspect(func(m testdevice.Memory) { wrong = append(p.compareDevice(m, table), p.wrong...) })
	}
	for cell, want := range p.host {
		wrong = append(wrong, p.compare("the host's", cell, want, func(offset uintptr) uint64 { return *addr.At[uint64](p.address(cell) + addr.Host(offset)) }))
	}
	must(p.t, errors.Join(append(wrong, p.backEnd.Misuse())...))
	return nil
}

func (p *player) compareDevice(m testdevice.Memory, table []mapping.Status) (wrong []error) {
	for at, s := range p.present {
		for cell := s.begin; cell < s.end; cell++ {
			want, place := s.values[cell], table[at].Translate(p.address(cell))
			if want.pointee == nil {
				wrong = append(wrong, p.compare("the device's", cell, want, func(offset uintptr) uint64 { return m.Load(place + addr.Device(offset)) }))
			} else if to := slices.Index(p.present, want.pointee); to >= 0 && m.Load(place) != uint64(table[to].Translate(p.address(want.number))) {
				wrong = append(wrong, fmt.Errorf("the pointer in cell %d is not attached to %v", cell, want.pointee.span))
			}
		}
	}
	return wrong
}

// row is a mapping and its reference counts.
type row struct {
	span
	dynamic, held int
}

func (p *player) describeTable(table []mapping.Status) (rows []row) {
	cell := func(address addr.Host) int { return int(uintptr(address-p.address(0)) / p.CellBytes) }
	for _, s := range table {
		rows = append(rows, row{span{cell(s.Begin), cell(s.End)}, s.Dynamic, s.Held})
	}
	return rows
}

func (p *player) describeModel() (rows []row) {
	for _, s := range p.present {
		rows = append(rows, row{s.span, s.dynamic, s.held})
	}
	return rows
}
