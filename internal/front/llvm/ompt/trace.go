package ompt

// #include "tool.h"
import "C"

import (
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/host/spin"
)

const recordBytes = unsafe.Sizeof(record{})

var _ [C.TOOL_RECORD_BYTES]byte = [recordBytes]byte{}

// trace fills a tool's buffers with one device's records (OpenMP 5.1, section 4.2.5). The lock is
// never held across a call to the tool.
type trace struct {
	device uintptr

	lock              spin.Mutex
	chosen            uint64 // a bit for each recordType
	request, complete function
	started, paused   bool
	buffers           []buffer // the first is being filled; threads that raced have asked for the others
}

type buffer struct {
	start, size, used uintptr
	complete          function
}

func (t *trace) isRecording() bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.started && !t.paused
}

// write adds a record of a plain type, in the form that the tool chose.
func (t *trace) write(r record) {
	t.lock.Lock()
	if t.chosen&(1<<r.kind) == 0 {
		r.kind += emiOffset
	}
	for t.started && t.chosen&(1<<r.kind) != 0 {
		if len(t.buffers) == 0 {
			t.replenish()
			continue
		}
		b := &t.buffers[0]
		*addr.At[record](addr.Host(b.start + b.used)) = r
		if b.used += recordBytes; b.size-b.used >= recordBytes {
			break
		}
		full := *b
		t.buffers = t.buffers[1:]
		t.lock.Unlock()
		t.deliver(full)
		return
	}
	t.lock.Unlock()
}

// replenish asks the tool for a buffer, and lets go of the lock meanwhile. A tool that gives no room
// ends the recording until it starts it again.
func (t *trace) replenish() {
	request, b := t.request, &buffer{complete: t.complete}
	t.lock.Unlock()
	request.call(t.device, addressOf(&b.start), addressOf(&b.size))
	t.lock.Lock()
	if t.started = t.started && b.start != 0 && b.size >= recordBytes; t.started {
		t.buffers = append(t.buffers, *b)
	} else if b.start != 0 {
		t.lock.Unlock()
		t.deliver(*b)
		t.lock.Lock()
	}
}

func (t *trace) deliver(b buffer) {
	const toolOwnsIt = 1
	cursor := b.start
	if b.used == 0 {
		cursor = 0
	}
	b.complete.call(t.device, b.start, b.used, cursor, toolOwnsIt)
}

func (t *trace) flush() {
	var buffers []buffer
	t.change(func() { buffers, t.buffers = t.buffers, nil })
	for _, b := range buffers {
		t.deliver(b)
	}
}

func (t *trace) stop() {
	t.change(func() { t.started = false })
	t.flush()
}

func (t *trace) change(how func()) {
	t.lock.Lock()
	defer t.lock.Unlock()
	how()
}

// The values of ompt_set_result_t.
const (
	setNever  = 1
	setAlways = 5
)

//export ferryTraceChoose
func ferryTraceChoose(device C.int, enable bool, kind C.uint) C.int {
	const plain = 1<<targetType | 1<<dataOpType | 1<<submitType
	const all = plain | plain<<emiOffset
	bits := uint64(1) << kind & all
	if kind == 0 {
		bits = all
	}
	if bits == 0 {
		return setNever
	}
	t := &deviceAt(int(device)).trace
	t.change(func() {
		if t.chosen &^= bits; enable {
			t.chosen |= bits
		}
	})
	return setAlways
}

//export ferryTraceStart
func ferryTraceStart(device C.int, request, complete uintptr) C.int {
	if request == 0 || complete == 0 {
		return 0
	}
	t := &deviceAt(int(device)).trace
	t.change(func() {
		t.request, t.complete, t.started, t.paused = function(request), function(complete), true, false
	})
	return 1
}

//export ferryTracePause
func ferryTracePause(device C.int, pause bool) C.int {
	t := &deviceAt(int(device)).trace
	t.change(func() { t.paused = pause })
	return 1
}

//export ferryTraceFlush
func ferryTraceFlush(device C.int) C.int {
	deviceAt(int(device)).trace.flush()
	return 1
}

//export ferryTraceStop
func ferryTraceStop(device C.int) C.int {
	deviceAt(int(device)).trace.stop()
	return 1
}
