package offload

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// exitPatience is how long a process that is exiting waits, in all, for other threads' tasks.
const exitPatience = time.Second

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
	if err := d.catchUp(); err != nil {
		return err
	}
	if exiting {
		deadline := t.runtime.exitDeadline()
		d.awaitTasks(func(a Activity) bool { return a.Thread == t.ID || spin.Now() < deadline })
		if d.hasTask(m.isUsedBy) {
			return nil // its destructors would take the kernel's data from under it
		}
	} else {
		d.awaitTasks(m.isUsedBy)
	}
	own, err := t.queue(d)
	if err == nil {
		err = cmp.Or(m.backEnd.Stop(own.Queue), device.Await(own))
	}
	if exiting {
		return err
	}
	m.announce(event.Unloaded)
	return errors.Join(err, d.discard(m))
}

func (d *Device) hasTask(matters func(Activity) bool) bool {
	return d.deferred.tasks.Load() > 0 &&
		slices.ContainsFunc(d.runtime.Activities(), func(a Activity) bool { return a.Device == d && a.Deferred && matters(a) })
}

func (d *Device) awaitTasks(matters func(Activity) bool) {
	for waiter := (spin.Waiter{}); ; waiter.Step() {
		if d.nudge(); !d.hasTask(matters) {
			return
		}
	}
}

// isUsedBy reports whether an operation runs the module's code, or names one of its library's variables.
func (m *module) isUsedBy(a Activity) bool {
	return a.Image == m.image || slices.ContainsFunc(a.Items, func(item request.Item) bool {
		return !item.Type.Has(request.Literal) && m.library.Holds(item.Begin)
	})
}

// discard withdraws a module's variables, and unloads every image that no library needs any more.
func (d *Device) discard(m *module) (err error) {
	var scratch mapping.Plan
	for _, v := range m.leave() {
		if v.declared {
			err = errors.Join(err, d.Table.Withdraw(&scratch, v.Begin, mapping.Declared))
		}
	}
	// A driver may unload an image only when the whole device is idle, so a later call does it then.
	isBusy := d.hasTask(func(Activity) bool { return true })
	d.lock.Lock()
	needed := d.neededModules()
	var unneeded []*module
	d.retired = slices.DeleteFunc(append(d.retired, m), func(r *module) bool {
		goes := !needed[r] && !isBusy
		if goes {
			unneeded = append(unneeded, r)
		}
		return goes
	})
	d.lock.Unlock()
	for _, r := range unneeded {
		err = errors.Join(err, r.indirect.Release(), r.backEnd.Unload())
		for _, pinned := range []addr.Device{r.report, r.hostCalls} {
			if pinned != 0 {
				err = errors.Join(err, d.BackEnd.Free(device.Pinned, pinned))
			}
		}
	}
	return err
}

// neededModules returns those whose code or variables are still in use. The caller holds d.lock.
func (d *Device) neededModules() map[*module]bool {
	var users []*module
	d.variables.lock.Lock()
	for _, m := range d.modules {
		if m.left {
			continue // it failed to start
		}
		users = append(users, m)
		for v := range m.variables {
			users = append(users, v.owner)
		}
	}
	d.variables.lock.Unlock()
	needed := map[*module]bool{}
	for _, user := range users {
		if !needed[user] {
			for _, m := range user.linkedModules() {
				needed[m] = true
			}
		}
	}
	return needed
}
