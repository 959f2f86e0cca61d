package conformance

import (
	"errors"
	"slices"
	"sync"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

// A chain is device memory that kernels and copies change, and what it should hold if they keep their order.
type chain struct {
	*bench
	kernel        device.Kernel
	values, spare addr.Device
	onHost        []byte
	expected      []uint32
	steps         uint32
}

const (
	chainLength = 40
	chainBytes  = 4 * chainLength
)

func (b *bench) chain(q device.Queue, step device.Kernel, seed byte) *chain {
	c := &chain{
		bench: b, kernel: step, onHost: randomize(b.pinned(chainBytes), seed),
		values: b.alloc(device.Global, chainBytes), spare: b.alloc(device.Global, chainBytes),
	}
	c.expected = slices.Clone(as[uint32](c.onHost))
	upload(q, c.values, c.onHost)
	return c
}

func (b *bench) freshChain() (device.Queue, *chain) {
	q := b.queue()
	return q, b.chain(q, b.kernel(b.load(q), "step"), 0)
}

func (c *chain) step(q device.Queue) {
	c.steps++
	c.launch(q, c.kernel, chainLength, uint64(c.values), uint64(c.steps))
	for i := range c.expected {
		c.expected[i] = 3*c.expected[i] + c.steps
	}
}

// round takes the values through a kernel, the host and another block, without waiting.
func (c *chain) round(q device.Queue) {
	c.step(q)
	download(q, c.onHost, c.values)
	must(q.Fill(c.values, 0, chainBytes))
	upload(q, c.spare, c.onHost)
	must(q.CopyWithin(c.values, c.spare, chainBytes))
}

func (c *chain) verify(q device.Queue) {
	wantSame("the result of ordered steps", as[uint32](c.read(q, c.values, chainBytes)), c.expected)
}

func mixedWorkKeepsOrder(b *bench) {
	q, c := b.freshChain()
	for range 30 {
		c.round(q)
	}
	c.verify(q)
}

func longRunKeepsOrder(b *bench) {
	q, c := b.freshChain()
	for range 1100 { // more than a hardware queue holds
		c.step(q)
	}
	c.verify(q)
}

func markersOrderQueues(b *bench) {
	q, c := b.freshChain()
	for range 5 { // more than there are hardware queues
		b.queue()
	}
	for i := range 40 {
		marker := get(q.Mark(false))
		q = b.queues[(i+1)%len(b.queues)]
		must(q.After(marker))
		marker.Release()
		if i%3 == 0 {
			c.round(q)
		} else {
			c.step(q)
		}
	}
	download(q, c.onHost, c.values)
	last := get(q.Mark(false))
	b.wait(last)
	last.Release()
	wantSame("the result when the last marker is passed", as[uint32](c.onHost), c.expected)
}

func markersMeasureTime(b *bench) {
	const pause = 20 * time.Millisecond
	q, c := b.freshChain()
	start := time.Now()
	before := get(q.Mark(true))
	b.wait(before)
	time.Sleep(pause)
	c.round(q)
	after := get(q.Mark(true))
	b.wait(after)
	measured, elapsed := get(after.Since(before)), time.Since(start)
	want(measured > pause*9/10 && measured < elapsed*11/10, "the device measured %v, and the host between %v and %v", measured, pause, elapsed)
	before.Release()
	after.Release()
}

func nativeQueueKeepsOrder(b *bench) {
	b.needsGPU()
	q, c := b.freshChain()
	c.round(q)
	c.step(q)
	native := q.Native()
	want(native.Queue != 0 && native.Runtime != "" && native.Vendor != "", "the queue describes itself as %+v", native)
	c.round(q)
	want(q.Native() == native, "the queue's native objects changed")
	c.verify(q)
}

func threadsWorkAtOnce(b *bench) {
	step := b.kernel(b.load(b.queue()), "step")
	var group sync.WaitGroup
	failures := make([]error, 16)
	for thread := range failures {
		group.Go(func() {
			failures[thread] = (&bench{Device: b.Device, image: b.image}).attempt(func(b *bench) {
				q := b.queue()
				c := b.chain(q, step, byte(thread))
				for range 5 {
					c.round(q)
				}
				c.verify(q)
			})
		})
	}
	group.Wait()
	must(errors.Join(failures...))
}
