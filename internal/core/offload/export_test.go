package offload

import (
	"math"
	"time"

	"ferry/internal/core/request"
)

// TrustAsShort makes a launch count as short, as if it had been timed.
func (d *Device) TrustAsShort(launch *request.Launch, items request.Items) {
	k := (*d.kernels.Load())[launch.Region]
	if k == nil || k.resolved.Load() == nil {
		return
	}
	op := &operation{device: d}
	op.prepareLaunch(k, launch)
	op.Plan.Items = items.Append(nil)
	d.timings.lock.Lock()
	defer d.timings.lock.Unlock()
	*d.timings.of(op.likeness()) = timing{took: time.Microsecond, retime: math.MaxUint64}
}

// IsBehind reports whether a thread has left work running on the device.
func (d *Device) IsBehind() bool { return d.ahead.pending.Load() }

// PreferZeroCopy makes the thread keep the small mappings of every kernel in pinned memory, whatever its timings say.
func (t *Thread) PreferZeroCopy(d *Device) error {
	if err := t.Prepare(d); err != nil {
		return err
	}
	q, err := t.queue(d)
	if err != nil {
		return err
	}
	q.zeroCopy = &zeroCopySpace{}
	for _, k := range *d.kernels.Load() {
		p := &q.zeroCopy.payoffs[k.number%uint64(len(q.zeroCopy.payoffs))]
		*p = payoff{kernel: k.number, onHost: true, copying: time.Hour}
		for i := range p.seen {
			p.seen[i] = math.MaxUint32
		}
	}
	return nil
}
