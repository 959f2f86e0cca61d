package offload

import (
	"math"
	"time"
)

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
