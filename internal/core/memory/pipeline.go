package memory

import (
	"cmp"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/rescue"
	"ferry/internal/host/spin"
)

const (
	// In a long copy, pieces of the smallest size halve the speed, probably because they stay in a core's own
	// cache, where the GPU is slow to reach them. Pinning the program's memory instead takes 28 ms for 256 MiB.
	smallestPiece = 256 << 10
	largestPiece  = 1 << 20
	// bytesPerThread is the least work that repays waking a thread.
	bytesPerThread = 1 << 20
	mostThreads    = 16
	mostStagers    = 256
	// Pinning a stager's buffers takes about as long as it then takes to copy bytesPerStager, so there is
	// one more for each so many bytes that have been copied.
	bytesPerStager = 16 << 20
	// EarlyStagers is how many are worth making before any copy asks for them.
	EarlyStagers = 4
)

// pipeline moves large batches of pageable memory. One thread's memcpy is several times slower
// than the bus, so several threads each fill one pinned buffer while the device drains another.
type pipeline struct {
	device  device.Device
	threads int

	idle        spin.Stack[stager]
	most        int64
	made, moved atomic.Int64 // stagers, and bytes
}

// stager is one thread's queue and pair of pinned buffers, made when it first works.
type stager struct {
	queue   device.Queue
	buffers addr.Host
}

// job is one batch on its way through the pipeline.
type job struct {
	batch   *Batch
	next    atomic.Int64
	working atomic.Int64
	failure atomic.Pointer[error]
}

func (p *pipeline) init(d device.Device, pinnedLimit uintptr, threads int) {
	p.device, p.threads, p.most = d, min(threads, mostThreads), int64(min(max(pinnedLimit/(2*largestPiece), 1), mostStagers))
}

// take returns an idle stager, or a new one if there are fewer than limit, or nil.
func (p *pipeline) take(limit int64) *stager {
	if s := p.idle.Pop(); s != nil {
		return s
	}
	return p.add(limit)
}

func (p *pipeline) add(limit int64) *stager {
	if p.made.Add(1) > min(limit, p.most) {
		p.made.Add(-1)
		return nil
	}
	return &stager{}
}

// AddStager pins the buffers for one more thread of a large copy, if the limit allows.
func (m *Mover) AddStager() error {
	s := m.pipeline.add(int64(m.pipeline.threads))
	if s == nil {
		return nil
	}
	defer m.pipeline.idle.Push(s)
	return s.equip(m.pipeline.device)
}

// move copies an ordered batch, and returns when it is done.
func (p *pipeline) move(b *Batch) error {
	total := b.Bytes()
	threads := max(1, min(p.threads, int(total/bytesPerThread)))
	b.layOut(min(max(roundUp(total/uintptr(4*threads), smallestPiece), smallestPiece), largestPiece))

	var waiter spin.Waiter
	own, earned := p.take(p.most), p.moved.Add(int64(total))/bytesPerStager
	for ; own == nil; own = p.take(p.most) {
		waiter.Step()
	}
	j := &job{batch: b}
	for range threads - 1 {
		helper := p.take(earned)
		if helper == nil {
			break
		}
		j.working.Add(1)
		rescue.Go(func() { p.work(j, helper) })
	}
	j.working.Add(1)
	p.work(j, own)
	for waiter = (spin.Waiter{}); j.working.Load() > 0; {
		waiter.Step()
	}
	if failure := j.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (p *pipeline) work(j *job, s *stager) {
	err := s.equip(p.device)
	if err == nil {
		err = s.drain(j)
	}
	if err != nil {
		j.failure.CompareAndSwap(nil, &err)
		if s.queue != nil {
			_ = device.Await(s.queue) // a piece that has no marker may still be on its way
		}
	}
	p.idle.Push(s)
	j.working.Add(-1)
}

func (s *stager) equip(d device.Device) error {
	if s.queue == nil {
		queue, err := d.NewQueue()
		if err != nil {
			return err
		}
		s.queue = queue
	}
	if s.buffers != 0 {
		return nil
	}
	buffers, err := d.Alloc(device.Pinned, 2*largestPiece)
	s.buffers = addr.Host(buffers)
	return err
}

// flight is a piece that the device is copying.
type flight struct {
	runs   []run
	buffer addr.Host
	marker device.Marker
}

// drain takes pieces until none is left. Each one is started before the last one is landed.
func (s *stager) drain(j *job) error {
	var previous flight
	for turn := 0; j.failure.Load() == nil; turn ^= 1 {
		piece := int(j.next.Add(1)) - 1
		if piece >= j.batch.pieceCount() {
			break
		}
		current := flight{runs: j.batch.piece(piece), buffer: s.buffers + addr.Host(turn*largestPiece)}
		if err := cmp.Or(s.start(j.batch, &current), previous.land(j.batch)); err != nil {
			return cmp.Or(err, current.land(j.batch))
		}
		previous = current
	}
	return previous.land(j.batch)
}

func (s *stager) start(b *Batch, f *flight) error {
	if !b.fetching {
		b.exchange(f.runs, f.buffer, false)
	}
	err := enqueue(s.queue, f.runs, f.buffer, b.fetching)
	if err == nil {
		f.marker, err = s.queue.Mark(false)
	}
	return err
}

func (f *flight) land(b *Batch) error {
	if f.marker == nil {
		return nil
	}
	err := device.Await(f.marker)
	f.marker.Release()
	if err == nil && b.fetching {
		b.exchange(f.runs, f.buffer, true)
	}
	return err
}
