package driver

import "fmt"

// The SDMA commands that the runtime writes for a linear copy.
const (
	dmaNop    = 0
	dmaCopy   = 1
	dmaFence  = 5
	dmaTrap   = 6
	dmaPoll   = 8
	dmaAtomic = 10
)

var dmaCommandSize = map[byte]uint64{dmaNop: 4, dmaCopy: 28, dmaFence: 16, dmaTrap: 8, dmaPoll: 24, dmaAtomic: 32}

// A dmaEngine runs its commands strictly in order: one that waits holds up all that follow it.
type dmaEngine struct {
	*Queue
	failing bool // the copy that the next completion stands for has failed
}

// StartDMA starts a queue of SDMA commands and returns its ID.
func (d *Driver) StartDMA(q *Queue) int64 {
	engine := &dmaEngine{Queue: q}
	return d.start(q, func() {
		for index := uint64(0); q.poll(func() bool { return uint64(q.Doorbell.Load()) > index }); {
			command := q.Ring[index%uint64(len(q.Ring)):]
			size, known := dmaCommandSize[command[0]]
			if !known || command[1] != 0 {
				Fatal(fmt.Errorf("unknown DMA command %08x", le.Uint32(command)))
			}
			engine.execute(command[:size])
			index += size
			q.ReadIndex.Store(index)
		}
	})
}

func (e *dmaEngine) execute(command []byte) {
	switch command[0] {
	case dmaCopy:
		e.driver.dawdle()
		if e.driver.copies.Add(1) == e.driver.FailCopy {
			e.driver.trace("failed a copy")
			e.failing = true
			return
		}
		size := uint64(le.Uint32(command[4:])) + 1
		source := e.access(le.Uint64(command[12:]), size)
		copy(e.access(le.Uint64(command[20:]), size), source)
	case dmaFence:
		if word := e.access(le.Uint64(command[4:]), 4); word != nil {
			atomic32(word).Store(le.Uint32(command[12:]))
		}
	case dmaTrap:
		e.driver.interrupt(EventID(le.Uint32(command[4:])))
	case dmaPoll:
		if onMemory := command[3]>>7 != 0; !onMemory {
			return // the form that flushes the host data path
		}
		if word := e.access(le.Uint64(command[4:]), 4); word != nil {
			e.poll(func() bool { return atomic32(word).Load()&le.Uint32(command[16:]) == le.Uint32(command[12:]) })
		}
	case dmaAtomic:
		if word := e.access(le.Uint64(command[4:]), 8); word != nil && e.failing {
			atomic64(word).Store(-1)
		} else if word != nil {
			atomic64(word).Add(int64(le.Uint64(command[12:])))
		}
		e.failing = false
	}
}
