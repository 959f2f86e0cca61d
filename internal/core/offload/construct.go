package offload

import (
	"cmp"
	"fmt"
	"slices"

	"ferry/internal/abi"
	"ferry/internal/core/event"
)

// Target runs a target region. It returns false, and no error, if the host must run it instead.
func (t *Thread) Target(site abi.Site, number int, region abi.HostAddr, args *abi.KernelArgs) (bool, error) {
	if args.Version != abi.KernelArgsVersion {
		return false, t.blame(event.Target, site, nil, &abi.VersionError{What: "a kernel's arguments", Version: args.Version})
	}
	d, err := t.deviceFor(number)
	if d == nil || err != nil {
		return false, cmp.Or(t.blame(event.Target, site, d, err), t.Order.Wait())
	}
	k := (*d.kernels.Load())[region]
	if k == nil {
		return false, cmp.Or(t.blame(event.Target, site, d, t.missingKernel(d, region)), t.Order.Wait())
	}
	if err := k.resolve(); err != nil {
		return false, t.blame(event.Target, site, d, err)
	}
	op := t.begin(d, event.Target, site)
	op.kernel, op.Kernel = k, k.name
	op.prepareLaunch(args)
	lists := args.Lists()
	t.gather(op, &lists)
	return true, t.run(op)
}

// Data runs the beginning or the end of a data construct, or an update.
func (t *Thread) Data(construct event.Construct, site abi.Site, number int, lists *abi.Lists) error {
	d, err := t.deviceFor(number)
	if d == nil || err != nil {
		return t.blame(construct, site, d, err)
	}
	if lists.Count == 1 && lists.Mapper(0) == 0 && t.Order == nil && !event.Heard() {
		if done, err := d.shortcut(construct, site, lists); done {
			return t.blame(construct, site, d, err)
		}
	}
	op := t.begin(d, construct, site)
	t.gather(op, lists)
	return t.run(op)
}

// shortcut does a construct of one item with no operation, if it only changes the table.
func (d *Device) shortcut(construct event.Construct, site abi.Site, lists *abi.Lists) (done bool, err error) {
	var item abi.Item
	lists.Read(0, &item)
	switch construct {
	case event.EnterData:
		return d.Table.TryEnter(&item, site, d.pool), nil
	case event.ExitData:
		dead, done := d.Table.TryExit(&item)
		return done, dead.Release()
	default:
		return false, nil
	}
}

// deviceFor returns a construct's device, prepared, or nil for the host.
func (t *Thread) deviceFor(number int) (*Device, error) {
	r := t.runtime
	if s := r.selection(); s.none != nil {
		return nil, r.fallBack(s.none, &s.told)
	}
	d, err := r.Device(number)
	if d == nil {
		return nil, err
	}
	return d, t.Prepare(d)
}

func (t *Thread) blame(construct event.Construct, site abi.Site, d *Device, err error) error {
	if err == nil {
		return nil
	}
	return &ConstructError{Construct: construct, Site: site | t.Dialect, Caller: t.Caller, Device: d, Scene: d.sceneOf(err), Err: err}
}

// missingKernel explains a region that the device has no code for. Nil means the host runs it.
func (t *Thread) missingKernel(d *Device, region abi.HostAddr) error {
	libraries := t.runtime.Libraries()
	at := slices.IndexFunc(libraries, func(l *Library) bool {
		return slices.ContainsFunc(l.Entries, func(e abi.Entry) bool { return e.Address == region })
	})
	if at < 0 { // a library whose entries could not be read may be the one
		at = slices.IndexFunc(libraries, func(l *Library) bool { return len(l.Problems) > 0 })
	}
	if at < 0 {
		return fmt.Errorf("no loaded program or library registered the region at %v; link it with the offload flags that it was compiled with", region)
	}
	cause := &NoDeviceError{FirstNumber: d.Number}
	cause.Found = append(cause.Found, d.Info)
	cause.describe(libraries[at])
	return t.runtime.fallBack(cause, &libraries[at].told)
}

// inherited is what a mapper's components take from the item that it expands.
const inherited = abi.Always | abi.Close | abi.Hold | abi.Delete

// gather reads a construct's items, with mappers and strided sections expanded after them.
func (t *Thread) gather(op *operation, lists *abi.Lists) {
	items := lists.AppendItems(op.Plan.Items)
	op.lists = *lists
	for i := range lists.Count {
		item := &items[i]
		switch mapper := lists.Mapper(i); {
		case item.Type.Has(abi.NonContiguous):
			section := *item
			*item = abi.Item{Type: abi.Literal}
			items = section.AppendPieces(items)
		case mapper != 0 && !item.Type.Has(abi.Literal|abi.Private|abi.Attach):
			whole, first := *item, len(items)
			item.Type |= abi.Expanded
			items = t.runtime.host.Expand(items, mapper, whole)
			for j := first; j < len(items); j++ {
				items[j].Type = items[j].Type&^(abi.KernelParameter|abi.ReturnParameter) | whole.Type&inherited
			}
			// A mapper knows the variable only by its own parameter.
			if first < len(items) && uintptr(items[first].Begin-whole.Begin) < whole.Size {
				items[first].Name = whole.Name
			}
		}
	}
	op.Plan.Items = items
}
