package ompt

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/memory"
	"ferry/internal/device"
	"ferry/internal/tools/stopwatch"
)

// tool stands for an OMPT tool, with callbacks in Go.
type tool struct {
	functions []func(arguments words)
	heard     []string

	room     int // records in each buffer that it gives
	buffers  [][]record
	complete [][]record // what each buffer held when it came back
}

func newTool(t *testing.T) *tool {
	tool, inC := &tool{}, invoke
	t.Cleanup(func() { invoke = inC })
	invoke = func(f function, arguments words) uintptr {
		tool.functions[f-1](arguments)
		return 0
	}
	return tool
}

func (tool *tool) function(body func(words)) function {
	tool.functions = append(tool.functions, body)
	return function(len(tool.functions))
}

// noting returns a callback that notes its name and some of its arguments.
func (tool *tool) noting(name string, places ...int) function {
	return tool.function(func(arguments words) {
		text := name
		for _, place := range places {
			text += fmt.Sprint(" ", arguments[place])
		}
		tool.heard = append(tool.heard, text)
	})
}

func (tool *tool) wantHeard(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(tool.heard, want) {
		t.Errorf("the tool heard %q, want %q", tool.heard, want)
	}
	tool.heard = nil
}

// startTrace traces the chosen types on device 0.
func (tool *tool) startTrace(room int, chosen ...recordType) *toolDevice {
	d := &toolDevice{}
	devices.Store(0, d)
	for _, kind := range chosen {
		d.trace.chosen |= 1 << kind
	}
	tool.room = room
	request := tool.function(func(arguments words) {
		buffer := make([]record, tool.room+1) // with room for a part of one more
		tool.buffers = append(tool.buffers, buffer)
		*addr.At[uintptr](addr.Host(arguments[1])) = addressOf(&buffer[0])
		*addr.At[uintptr](addr.Host(arguments[2])) = uintptr(len(buffer))*recordBytes - 1
	})
	complete := tool.function(func(arguments words) {
		tool.complete = append(tool.complete, addr.Array[record](addr.Host(arguments[3]), int(arguments[2]/recordBytes)))
	})
	ferryTraceStart(0, uintptr(request), uintptr(complete))
	return d
}

func (tool *tool) wantBuffers(t *testing.T, want ...int) {
	t.Helper()
	var got []int
	for _, buffer := range tool.complete {
		got = append(got, len(buffer))
	}
	if !slices.Equal(got, want) {
		t.Errorf("buffers came back with %v records, want %v", got, want)
	}
}

func sending(sizes ...uintptr) *event.Event {
	e := &event.Event{Kind: event.Sending}
	for _, size := range sizes {
		e.Segments = append(e.Segments, memory.Segment{Size: size})
	}
	return e
}

func TestOnlyTheLargestCopyOfABatchSurroundsItsWork(t *testing.T) {
	tool := newTool(t)
	op := &operation{tool: &callbacks{dataOp: forms{plain: tool.noting("plain"), emi: tool.noting("endpoint and bytes", 0, 9)}}}
	op.follow(sending(8, 64, 16))
	tool.wantHeard(t, "endpoint and bytes 1 8", "endpoint and bytes 2 8", "endpoint and bytes 1 16", "endpoint and bytes 2 16", "endpoint and bytes 1 64")
	op.follow(&event.Event{Kind: event.Enqueued})
	tool.wantHeard(t, "endpoint and bytes 2 64")
}

func TestAPlainCallbackComesOnceWithAnIDOfItsOwn(t *testing.T) {
	tool := newTool(t)
	op := &operation{tool: &callbacks{dataOp: forms{plain: tool.noting("id and bytes", 1, 7)}}}
	lastID.Store(40)
	op.follow(sending(8, 64))
	op.follow(&event.Event{Kind: event.Enqueued})
	tool.wantHeard(t, "id and bytes 41 8", "id and bytes 42 64")
}

func TestAFillIsNoEvent(t *testing.T) {
	tool := newTool(t)
	op := &operation{tool: &callbacks{dataOp: forms{emi: tool.noting("copy")}}}
	op.follow(&event.Event{Kind: event.Rewriting, Moves: []event.Move{{To: 0x1000, Size: 8}}})
	op.follow(&event.Event{Kind: event.Enqueued})
	tool.wantHeard(t)
}

func TestAKernelWithoutTeamsAsksForOne(t *testing.T) {
	tool := newTool(t)
	op := &operation{tool: &callbacks{submit: forms{plain: tool.noting("teams", 2)}}}
	for _, teams := range []uint32{^uint32(0), 0, 7} {
		op.follow(&event.Event{Kind: event.Launching, Operation: &event.Operation{Teams: teams}, Launch: &device.Launch{}})
	}
	tool.wantHeard(t, "teams 1", "teams 0", "teams 7")
}

func TestABufferComesBackWhenItIsFullOrFlushed(t *testing.T) {
	tool := newTool(t)
	d := tool.startTrace(2, dataOpType)
	for range 5 {
		d.trace.write(record{kind: dataOpType})
	}
	tool.wantBuffers(t, 2, 2)
	ferryTraceStop(0)
	d.trace.write(record{kind: dataOpType})
	ferryTraceFlush(0)
	tool.wantBuffers(t, 2, 2, 1)
}

func TestABufferWithNoRoomComesBackEmptyAndEndsTheTrace(t *testing.T) {
	tool := newTool(t)
	d := tool.startTrace(0, dataOpType)
	d.trace.write(record{kind: dataOpType})
	if tool.wantBuffers(t, 0); d.trace.isRecording() {
		t.Error("the trace goes on")
	}
}

func TestRecordsAreOfTheChosenTypesAndPlainIfBothFormsAre(t *testing.T) {
	tool := newTool(t)
	d := tool.startTrace(8)
	if ferryTraceChoose(0, true, 0) != setAlways || ferryTraceChoose(0, true, 5) != setNever {
		t.Error("the answers do not say which types can be traced")
	}
	ferryTraceChoose(0, false, 9)  // target_data_op
	ferryTraceChoose(0, false, 10) // target_submit
	ferryTraceChoose(0, false, 35) // target_submit_emi
	for _, kind := range []recordType{targetType, dataOpType, submitType} {
		d.trace.write(record{kind: kind})
	}
	ferryTraceFlush(0)
	if got := slices.Concat(tool.complete...); !slices.Equal(got, []record{{kind: 8}, {kind: 34}}) {
		t.Errorf("the records are %+v", got)
	}
}

func TestCopiesOfABatchShareItsTimeByTheirBytes(t *testing.T) {
	tool := newTool(t)
	op := &operation{device: tool.startTrace(2, dataOpType)}
	op.watch.Laps = []stopwatch.Lap{{Start: time.Microsecond, Duration: 400}}
	op.writeBatch(record{}, []action{{kind: dataToDevice, bytes: 10}, {kind: dataToDevice, bytes: 30}})
	var times []uint64
	for _, r := range slices.Concat(tool.complete...) {
		times = append(times, r.time, r.dataOp.endTime)
	}
	if !slices.Equal(times, []uint64{1000, 1100, 1100, 1400}) {
		t.Errorf("the copies begin and end at %v", times)
	}
}
