package openacc

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/request"
)

// These types and constants are those of internal/compiler/openacc/ferry_acc.h.

// Directive is struct __ferry_acc_directive.
type Directive struct {
	Site                 request.Site
	Kind                 Kind
	Flags                Flags
	Enabled              int32
	Async                Async
	Items, Waits         addr.Host
	ItemCount, WaitCount int32
	DeviceType           DeviceType
	DeviceNumber         int32
	Gangs, Threads       int32
	Device               int32
	State                uintptr
}

// Kind is enum __ferry_acc_kind.
type Kind int32

// The kinds of directive.
const (
	Data Kind = iota
	Compute
	Enter
	Exit
	Update
	Wait
	Init
	Shutdown
	Set
)

// Flags is enum __ferry_acc_flag.
type Flags int32

// The flags of a directive.
const (
	Finalize Flags = 1 << iota
	IfPresent
	WaitAll
	ManyGangs
	HasType
	HasNumber
	HasDefaultAsync
)

// Item is struct __ferry_acc_item.
type Item struct {
	Action  Action
	Flags   ItemFlags
	Name    request.Name
	Address addr.Host
	Size    uintptr
	Pointer addr.Host
	Ranges  addr.Host
	Rank    int
	Storage uintptr
}

// Action is enum __ferry_acc_action.
type Action int32

// The actions.
const (
	Copy Action = iota
	CopyIn
	CopyOut
	Create
	NoCreate
	Present
	Delete
	Attach
	Detach
	UpdateSelf
	UpdateDevice
	Private
	FirstPrivate
	Fetch
)

// ItemFlags is enum __ferry_acc_item_flag.
type ItemFlags int32

// The flags of an item.
const (
	Zero ItemFlags = 1 << iota
	Implicit
	IsPointer
	PerThread
	Inferred
	Described
)

// Range is struct __ferry_acc_range.
type Range struct {
	Lower, Length    int
	ElementSize      uintptr
	ElementIsPointer int
}

func (d *Directive) items() []Item { return addr.Array[Item](d.Items, int(d.ItemCount)) }

func (d *Directive) number() int {
	if d.Flags&HasNumber == 0 {
		return -1
	}
	return int(d.DeviceNumber)
}

func (d *Directive) waits() Waits {
	return Waits{Queues: addr.Array[Async](d.Waits, int(d.WaitCount)), All: d.Flags&WaitAll != 0, Device: d.number()}
}

// Execute carries out a directive that has no region.
func (t *Thread) Execute(d *Directive) error {
	deviceType := Current
	if d.Flags&HasType != 0 {
		deviceType = d.DeviceType
	}
	switch {
	case d.Enabled == 0:
		return nil
	case d.Kind == Wait:
		return t.Wait(d.waits(), d.Async)
	case d.Kind == Init:
		return t.Init(d.number(), deviceType)
	case d.Kind == Shutdown:
		return t.Shutdown(d.number(), deviceType)
	case d.Kind == Set:
		return t.set(d, deviceType)
	}
	return t.move(d.Kind, d.Site, d.Flags, d.items(), d.Async, d.waits())
}

func (t *Thread) set(d *Directive, deviceType DeviceType) error {
	if d.Flags&HasDefaultAsync != 0 {
		if err := t.SetDefaultAsync(d.Async); err != nil {
			return err
		}
	}
	if d.Flags&(HasType|HasNumber) == 0 {
		return nil
	}
	return t.SetDevice(d.number(), deviceType)
}

var constructs = [...]event.Construct{Data: event.EnterData, Compute: event.Target, Enter: event.EnterData, Exit: event.ExitData, Update: event.Update}
