package offload

import (
	"ferry/internal/core/event"
	"ferry/internal/core/request"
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
func (t *Thread) DeviceOf(construct event.Construct, site request.Site, number int) (*Device, error) {
	d, err := t.deviceFor(number)
	return d, t.blame(construct, site, d, err)
}

// Items is Data for a caller that has made the list of items itself.
func (t *Thread) Items(construct event.Construct, site request.Site, d *Device, items []request.Item) error {
	op := t.begin(d, construct, site)
	op.Plan.Items = append(op.Plan.Items, items...)
	op.Plan.Eager = true // even a synchronous exit ends after the queued kernels that use its data
	return t.run(op)
}

// Detach lowers the attachment counters of the attach items, and returns the items that restore the
// pointers whose counters reach zero.
func (t *Thread) Detach(d *Device, items []request.Item) []request.Item {
	return d.Table.Detach(t.lookup(d), items)
}
