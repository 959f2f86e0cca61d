package offload

import (
	"math"
	"time"
)

// PreferNear makes the thread keep the small mappings of every kernel in pinned memory, whatever its timings say.
func (t *Thread) PreferNear(d *Device) error {
	if err := t.Prepare(d); err != nil {
		return err
	}
	l, err := t.lane(d)
	if err != nil {
		return err
	}
	l.near = &nearSpace{}
	for _, k := range *d.kernels.Load() {
		h := &l.near.habits[k.number%uint64(len(l.near.habits))]
		*h = habit{kernel: k.number, near: true, copying: time.Hour}
		for i := range h.seen {
			h.seen[i] = math.MaxUint32
		}
	}
	return nil
}
