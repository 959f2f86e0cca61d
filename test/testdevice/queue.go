package testdevice

import (
	"slices"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

// work is one step of a queue.
type work struct {
	after point // what it waits for in another queue
	names []*block
	do    func()
}

// point is the first count steps of a queue.
type point struct {
	queue *queue
	count int
}

func (p point) isPassed() bool { return p.queue == nil || p.queue.done >= p.count }

type queue struct {
	device   *Device
	work     []work
	done     int
	reported int   // the steps that a poll has found complete
	refusal  error // of a call: the work before it still runs
	fault    error // of the work: none of the rest runs
}

// NewQueue returns a queue whose work is done during polls, of it or of any other.
func (d *Device) NewQueue() (device.Queue, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if err := d.call("NewQueue"); err != nil {
		return nil, err
	}
	q := &queue{device: d}
	d.queues = append(d.queues, q)
	return q, nil
}

func (q *queue) end() point { return point{q, q.done + len(q.work)} }

// step does the queue's next work, or some of what that waits for.
func (q *queue) step() {
	if len(q.work) == 0 {
		return
	}
	w := q.work[0]
	if !w.after.isPassed() {
		w.after.queue.step()
		return
	}
	if w.do != nil && q.fault == nil {
		w.do()
	}
	for _, b := range w.names {
		b.pending--
	}
	q.work, q.done = q.work[1:], q.done+1
}

// stir moves a few queues on, whichever one the caller cares about.
func (d *Device) stir(wanted *queue) {
	for range d.random.IntN(4) {
		if d.random.IntN(3) == 0 {
			wanted.step()
		} else {
			d.queues[d.random.IntN(len(d.queues))].step()
		}
	}
}

func (q *queue) enqueue(name string, describe func() work) error {
	d := q.device
	d.lock.Lock()
	defer d.lock.Unlock()
	if q.refusal == nil {
		q.refusal = d.call(name)
	}
	if q.refusal != nil {
		return q.refusal
	}
	w := describe()
	w.names = slices.DeleteFunc(w.names, func(b *block) bool { return b == nil })
	for _, b := range w.names {
		b.pending++
	}
	q.work = append(q.work, w)
	if d.options.Immediate {
		q.step()
	} else if d.random.IntN(4) == 0 {
		d.stir(q)
	}
	return nil
}

func (q *queue) copy(name string, onDevice addr.Device, onHost addr.Host, size uintptr, do func(onDevice, onHost []byte)) error {
	d := q.device
	return q.enqueue(name, func() work {
		pinned := d.holding(addr.Device(onHost), size)
		if pinned == nil && d.options.Staged {
			d.misuse("%s of the %d bytes at %v, which are not pinned", name, size, onHost)
		}
		return work{
			names: []*block{d.holding(onDevice, size), pinned},
			do:    func() { do(Memory{d}.Bytes(onDevice, size), onHost.Bytes(size)) },
		}
	})
}

func (q *queue) CopyIn(to addr.Device, from addr.Host, size uintptr) error {
	return q.copy("CopyIn", to, from, size, func(onDevice, onHost []byte) { copy(onDevice, onHost) })
}

func (q *queue) CopyOut(to addr.Host, from addr.Device, size uintptr) error {
	return q.copy("CopyOut", from, to, size, func(onDevice, onHost []byte) { copy(onHost, onDevice) })
}

func (q *queue) CopyWithin(to, from addr.Device, size uintptr) error {
	d := q.device
	return q.enqueue("CopyWithin", func() work {
		return work{
			names: []*block{d.holding(to, size), d.holding(from, size)},
			do:    func() { copy(Memory{d}.Bytes(to, size), Memory{d}.Bytes(from, size)) },
		}
	})
}

func (q *queue) Fill(to addr.Device, value byte, size uintptr) error {
	d := q.device
	return q.enqueue("Fill", func() work {
		return work{
			names: []*block{d.holding(to, size)},
			do:    func() { copy(Memory{d}.Bytes(to, size), slices.Repeat([]byte{value}, int(size))) },
		}
	})
}

func (q *queue) Launch(launch *device.Launch) error {
	d, args := q.device, slices.Clone(launch.Args)
	return q.enqueue("Launch", func() work { return work{do: func() { d.Kernel(Memory{d}, args) }} })
}

// poll reports a point, and a failure only once nothing before the point can still run. The caller holds the lock.
func (p point) poll() (bool, error) {
	q := p.queue
	if q.device.stir(q); !p.isPassed() {
		return false, nil
	}
	if q.fault == nil && q.reported < p.count {
		q.reported, q.fault = p.count, q.device.call("Poll")
	}
	return q.fault == nil, q.fault
}

func (q *queue) Poll() (bool, error) {
	q.device.lock.Lock()
	defer q.device.lock.Unlock()
	done, err := q.end().poll()
	if done && q.refusal != nil {
		return false, q.refusal
	}
	return done, err
}

func (q *queue) Mark(bool) (device.Marker, error) {
	m := &marker{}
	err := q.enqueue("Mark", func() work {
		m.point = point{q, q.end().count + 1}
		q.device.markers++
		return work{do: func() { m.time = time.Now() }}
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (q *queue) After(earlier device.Marker) error {
	return q.enqueue("After", func() work { return work{after: earlier.(*marker).live()} })
}

func (*queue) Native() device.Native { return device.Native{} }

type marker struct {
	point
	time     time.Time
	released bool
}

func (m *marker) live() point {
	if m.released {
		m.queue.device.misuse("a marker was used after its release")
	}
	return m.point
}

func (m *marker) Poll() (bool, error) {
	m.queue.device.lock.Lock()
	defer m.queue.device.lock.Unlock()
	return m.live().poll()
}

func (m *marker) Since(earlier device.Marker) (time.Duration, error) {
	m.queue.device.lock.Lock()
	defer m.queue.device.lock.Unlock()
	return m.time.Sub(earlier.(*marker).time), nil
}

func (m *marker) Release() {
	d := m.queue.device
	d.lock.Lock()
	defer d.lock.Unlock()
	m.live()
	m.released, d.markers = true, d.markers-1
}
