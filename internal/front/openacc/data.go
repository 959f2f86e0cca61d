package openacc

import (
	"cmp"
	"slices"

	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
)

// move carries out an enter data, exit data or update.
func (t *Thread) move(kind Kind, site request.Site, flags Flags, items []Item, async Async, w Waits) error {
	d, err := t.device(constructs[kind], site)
	if d == nil || err != nil {
		return err
	}
	return t.onQueue(d, async, w, func() error {
		l := &t.scratch
		l.reset()
		t.lower(l, d, kind, flags, items)
		switch kind {
		case Enter:
			return t.enter(site, d, l)
		case Exit:
			return t.exit(site, d, l)
		}
		return t.apply(event.Update, site, d, l.items)
	})
}

func (t *Thread) apply(construct event.Construct, site request.Site, d *offload.Device, items []request.Item) error {
	if len(items) == 0 {
		return nil
	}
	return t.offload.Items(construct, site, d, items)
}

func (t *Thread) enter(site request.Site, d *offload.Device, l *list) error {
	if err := t.apply(event.EnterData, site, d, l.items); err != nil {
		return err
	}
	for _, item := range l.zeroed {
		address, err := t.offload.Find(d, item.Begin, item.Size)
		if address != 0 {
			err = t.offload.Fill(d, uintptr(address), 0, item.Size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// exit restores detached pointers after it unmaps. No copy carries an attached pointer, so the result
// is the one that the specification's order gives, and a pointer whose own mapping has ended needs no write.
func (t *Thread) exit(site request.Site, d *offload.Device, l *list) error {
	var restore []request.Item
	if l.attachments > 0 {
		restore = t.offload.Detach(d, l.items)
	}
	if err := t.apply(event.ExitData, site, d, l.items); err != nil {
		return err
	}
	restore = slices.DeleteFunc(restore, func(item request.Item) bool { return !t.isPresent(d, &request.Item{Begin: item.Base}) })
	return t.apply(event.EnterData, site, d, restore)
}

// Region is a data or compute construct that has begun.
type Region struct {
	device   *offload.Device
	list     list
	inferred list
	turn     turn
	storage  []storage
}

// Begin starts a data or compute construct, and sets the directive's Device. A compute construct's
// kernels then go to its queue, until End.
func (t *Thread) Begin(d *Directive) (r *Region, err error) {
	var device *offload.Device
	if _, err = t.choice(); d.Enabled != 0 {
		device, err = t.device(constructs[d.Kind], d.Site)
	}
	if err != nil {
		return nil, err
	}
	if n := len(t.spare) - 1; n >= 0 {
		r, t.spare = t.spare[n], t.spare[:n]
	} else {
		r = &Region{}
	}
	r.device, r.storage = device, r.storage[:0]
	d.Device = int32(len(t.runtime.offload.Devices())) // The host's number.
	r.list.reset()
	r.inferred.reset()
	if d.Enabled != 0 || d.Kind == Compute {
		if err := t.takeTurn(&r.turn, device, d.Async, d.waits()); err != nil {
			return nil, err
		}
	}
	if device != nil {
		d.Device = int32(device.Number)
		t.lower(&r.list, device, d.Kind, d.Flags, d.items())
		if err = t.enter(d.Site, device, &r.list); err == nil {
			t.lowerInferred(&r.inferred, device, d.items())
			err = t.enter(d.Site, device, &r.inferred)
		}
	}
	if d.Kind == Data {
		d.Async = Sync // End uses the same queue, even if the default changes.
		if r.turn.queues != nil {
			d.Async = r.turn.async
		}
		t.endTurn(&r.turn)
	} else if err == nil {
		t.offload.RegionDialect = request.OpenACC
		sizeGangs(d, device, slices.ContainsFunc(d.items(), isPrivate))
		err = cmp.Or(t.providePrivates(r, d), t.fetchScalars(device, d.items()))
	}
	return r, err
}

// End ends the construct that Begin started.
func (t *Thread) End(d *Directive, r *Region) (err error) {
	if d.Kind == Data {
		err = t.takeTurn(&r.turn, r.device, d.Async, NoWaits)
	}
	if err == nil && r.device != nil {
		err = cmp.Or(t.exit(d.Site, r.device, &r.inferred), t.exit(d.Site, r.device, &r.list))
	}
	if err == nil {
		err = t.releasePrivates(r)
	}
	t.endTurn(&r.turn)
	t.offload.RegionDialect = 0
	t.spare = append(t.spare, r)
	return err
}
