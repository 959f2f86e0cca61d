package offload

import (
	"cmp"
	"fmt"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/request"
)

// Target runs a target region. It returns false, and no error, if the host must run it instead.
func (t *Thread) Target(site request.Site, number int, launch *request.Launch, items request.Items) (bool, error) {
	d, err := t.deviceFor(number)
	if d == nil || err != nil {
		return false, cmp.Or(t.blame(event.Target, site, d, err), t.Order.Wait())
	}
	k := (*d.kernels.Load())[launch.Region]
	if k == nil {
		return false, cmp.Or(t.blame(event.Target, site, d, t.missingKernel(d, launch.Region)), t.Order.Wait())
	}
	if err := k.resolve(launch); err != nil {
		return false, t.blame(event.Target, site, d, err)
	}
	op := t.begin(d, event.Target, site)
	op.prepareLaunch(k, launch)
	return true, t.runItems(op, items)
}

// Data runs the beginning or the end of a data construct, or an update.
func (t *Thread) Data(construct event.Construct, site request.Site, number int, items request.Items) error {
	d, err := t.deviceFor(number)
	if d == nil || err != nil {
		return t.blame(construct, site, d, err)
	}
	if t.Order == nil && !event.Heard() && items.ReadSole(&t.item) {
		if done, err := d.countOnly(construct, site, &t.item); done {
			return t.blame(construct, site, d, err)
		}
	}
	return t.runItems(t.begin(d, construct, site), items)
}

func (t *Thread) runItems(op *operation, items request.Items) error {
	op.source, op.Plan.Items = items, items.Append(op.Plan.Items)
	return t.run(op)
}

// countOnly does a construct of one item with no operation, if it has no effect beyond the table.
func (d *Device) countOnly(construct event.Construct, site request.Site, item *request.Item) (done bool, err error) {
	switch construct {
	case event.EnterData:
		return d.Table.TryEnter(item, site, d.pool), nil
	case event.ExitData:
		dead, done := d.Table.TryExit(item)
		if dead.Slab == nil {
			return done, nil
		}
		if err := d.catchUp(); err != nil {
			return done, err
		}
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

func (t *Thread) blame(construct event.Construct, site request.Site, d *Device, err error) error {
	if err == nil {
		return nil
	}
	return &ConstructError{Construct: construct, Site: site | t.Dialect, Caller: t.Caller, Device: d, Scene: d.sceneOf(err), Err: err}
}

// missingKernel explains a region that the device has no code for. Nil means the host runs it.
func (t *Thread) missingKernel(d *Device, region addr.Host) error {
	libraries := t.runtime.Libraries()
	at := slices.IndexFunc(libraries, func(l *Library) bool {
		return slices.ContainsFunc(l.Entries, func(e request.Entry) bool { return e.Address == region })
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
	t.runtime.canRun(d.BackEnd, libraries[at], cause)
	return t.runtime.fallBack(cause, &libraries[at].told)
}
