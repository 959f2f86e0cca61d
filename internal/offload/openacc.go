package offload

import (
	"ferry/internal/abi"
	"ferry/internal/event"
	"ferry/internal/spin"
)

// Prefer makes one kind of device the only one, unless FERRY_DEVICE chooses or the devices are already fixed.
func (r *Runtime) Prefer(kind string) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.selected.Load() == nil && len(r.settings.Devices) == 0 {
		r.settings.Devices = []string{kind}
	}
}

// DeviceOf returns a construct's device, prepared, or nil if the host must run it.
func (t *Thread) DeviceOf(construct event.Construct, site abi.Site, number int) (*Device, error) {
	d, err := t.deviceFor(number)
	return d, t.blame(construct, site, d, err)
}

// Items is Data for a caller that has made the list of items itself.
func (t *Thread) Items(construct event.Construct, site abi.Site, d *Device, items []abi.Item) error {
	op := t.begin(d, construct, site)
	op.Plan.Items, op.lists = append(op.Plan.Items, items...), abi.Lists{}
	if construct == event.ExitData && t.releaseEarly(op) {
		t.spare = op
		return nil
	}
	return t.run(op)
}

// releaseEarly ends a region that ends no mapping, so that the thread need not wait for its order.
// Any other exit waits here for the queued work, of whichever order, that still uses what it may end.
func (t *Thread) releaseEarly(op *operation) bool {
	var waiter spin.Waiter
	for d := op.device; d.deferred.tasks.Load() > 0; waiter.Step() {
		if released, inUse := d.Table.Release(&op.Plan); released || !inUse {
			return released
		}
		d.nudge()
	}
	return false
}

// Succeeded reports whether the task is known to have completed without an error. It does not poll.
func (t *Task) Succeeded() bool { return t.done.Load() && t.err == nil }
