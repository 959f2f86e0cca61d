package ompt

import (
	"time"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/tools/stopwatch"
)

// recordType is the value of ompt_callbacks_t for a plain callback.
type recordType uint32

const (
	targetType recordType = 8 + iota
	dataOpType
	submitType
	// emiOffset leads from each of those to its _emi form.
	emiOffset = 25
)

// record is ompt_record_ompt_t. Its largest member stands for the union.
type record struct {
	kind                 recordType
	time, thread, target uint64
	dataOp               dataOpRecord
}

type dataOpRecord struct {
	hostOpID               uint64
	kind, from, fromDevice uintptr // each int is padded to a word
	to, toDevice, bytes    uintptr
	endTime                uint64
	caller                 uintptr
}

type targetRecord struct {
	kind, endpoint uint32
	device         uintptr
	task, target   uint64
	caller         uintptr
}

type kernelRecord struct {
	hostOpID           uint64
	requested, granted uint32
	endTime            uint64
}

func member[T targetRecord | kernelRecord](r *record) *T { return (*T)(unsafe.Pointer(&r.dataOp)) }

// writeTrace adds a whole operation to its device's trace, once the device's times are known.
func (op *operation) writeTrace(ended *event.Operation) {
	now := stopwatch.Now()
	op.watch.Read(ended)
	op.watch.Chain(time.Duration(op.begun-clockAtZero), now)
	blank := record{thread: uint64(ended.Thread) + 1, target: op.targetData}

	op.writeTarget(blank, ended, scopeBegin, op.begun)
	for rest := op.actions; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[0].lap != noLap && rest[count].lap == rest[0].lap {
			count++
		}
		op.writeBatch(blank, rest[:count])
		rest = rest[count:]
	}
	op.writeTarget(blank, ended, scopeEnd, deviceTime(now))
}

func (op *operation) writeTarget(r record, construct *event.Operation, endpoint uint32, at uint64) {
	if construct.Construct == event.Routine {
		return
	}
	target := targetRecord{uint32(targetKind(construct)), endpoint, op.device.trace.device, op.taskID, r.target, op.caller}
	r.kind, r.time, *member[targetRecord](&r) = targetType, at, target
	op.device.trace.write(r)
}

// writeBatch shares the time of copies that travelled together in proportion to their bytes.
func (op *operation) writeBatch(blank record, batch []action) {
	start, length := batch[0].time, 0.0
	if batch[0].lap != noLap {
		lap := &op.watch.Laps[batch[0].lap]
		start, length = deviceTime(lap.Start), float64(lap.Duration)
	}
	var total, done float64
	for _, a := range batch {
		total += float64(max(a.bytes, 1))
	}
	for _, a := range batch {
		r := blank
		r.time = start + uint64(length*done/total)
		done += float64(max(a.bytes, 1))
		end := start + uint64(length*done/total)
		if a.kind == 0 {
			r.kind, *member[kernelRecord](&r) = submitType, kernelRecord{a.id, a.requested, a.granted, end}
		} else {
			r.kind, r.dataOp = dataOpType, dataOpRecord{a.id, a.kind, a.from, a.fromDevice, a.to, a.toDevice, a.bytes, end, op.caller}
		}
		op.device.trace.write(r)
	}
}

// valueAt returns what an ompt_data_t holds.
func valueAt(data uintptr) uint64 {
	if data == 0 {
		return 0
	}
	return *addr.At[uint64](addr.Host(data))
}
