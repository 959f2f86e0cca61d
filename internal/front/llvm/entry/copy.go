package entry

import "C"

import (
	"math"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/front/instance"
	"ferry/internal/front/llvm/targettask"
)

// spawn runs a routine as a target task.
func spawn(count int32, dependObjects uintptr, routine func(*offload.Thread) error) {
	caller := self().Caller
	targettask.Spawn(func() {
		defer instance.Guard()
		t := self()
		t.Caller = caller
		targettask.Defer(t, offload.HostNumber, true, func() { instance.Check(routine(t)) })
	}, addr.Array[addr.Host](addr.Host(dependObjects), int(max(count, 0))))
}

// copier checks a copy's devices at once, and returns the copy.
func copier(spans []offload.Span, toNumber, fromNumber int32) func(*offload.Thread) error {
	to, from := deviceAt(self(), toNumber), deviceAt(self(), fromNumber)
	return func(t *offload.Thread) error { return t.Copy(to, from, spans) }
}

//export ferry_omp_target_memcpy
func ferry_omp_target_memcpy(to, from, size, toOffset, fromOffset uintptr, toNumber, fromNumber int32) int32 {
	defer instance.Guard()
	if to == 0 || from == 0 {
		return status(size == 0)
	}
	t := self()
	instance.Check(t.Copy(deviceAt(t, toNumber), deviceAt(t, fromNumber), []offload.Span{{To: to + toOffset, From: from + fromOffset, Size: size}}))
	return success
}

//export ferry_omp_target_memcpy_async
func ferry_omp_target_memcpy_async(to, from, size, toOffset, fromOffset uintptr, toNumber, fromNumber, count int32, dependObjects uintptr) int32 {
	defer instance.Guard()
	if to == 0 || from == 0 {
		return status(size == 0)
	}
	spawn(count, dependObjects, copier([]offload.Span{{To: to + toOffset, From: from + fromOffset, Size: size}}, toNumber, fromNumber))
	return success
}

// rectangle returns a rectangular copy, or nil and what the routine must return.
func rectangle(to, from, element uintptr, axes int32, arrays [5]uintptr, toNumber, fromNumber int32) (func(*offload.Thread) error, int32) {
	if to == 0 && from == 0 {
		return nil, math.MaxInt32 // the question is how many dimensions are supported
	}
	if to == 0 || from == 0 || element == 0 || axes < 1 || min(arrays[0], arrays[1], arrays[2], arrays[3], arrays[4]) == 0 {
		return nil, failure
	}
	array := func(i int) []uintptr { return addr.Array[uintptr](addr.Host(arrays[i]), int(axes)) }
	spans, fits := offload.Rectangle(offload.Side{Address: to, Offsets: array(1), Dimensions: array(3)},
		offload.Side{Address: from, Offsets: array(2), Dimensions: array(4)}, element, array(0))
	if !fits {
		return nil, failure
	}
	return copier(spans, toNumber, fromNumber), success
}

//export ferry_omp_target_memcpy_rect
func ferry_omp_target_memcpy_rect(to, from, element uintptr, axes int32, volume, toOffsets, fromOffsets, toDimensions, fromDimensions uintptr, toNumber, fromNumber int32) int32 {
	defer instance.Guard()
	routine, result := rectangle(to, from, element, axes, [...]uintptr{volume, toOffsets, fromOffsets, toDimensions, fromDimensions}, toNumber, fromNumber)
	if routine != nil {
		instance.Check(routine(self()))
	}
	return result
}

//export ferry_omp_target_memcpy_rect_async
func ferry_omp_target_memcpy_rect_async(to, from, element uintptr, axes int32, volume, toOffsets, fromOffsets, toDimensions, fromDimensions uintptr, toNumber, fromNumber, count int32, dependObjects uintptr) int32 {
	defer instance.Guard()
	routine, result := rectangle(to, from, element, axes, [...]uintptr{volume, toOffsets, fromOffsets, toDimensions, fromDimensions}, toNumber, fromNumber)
	if routine != nil {
		spawn(count, dependObjects, routine)
	}
	return result
}

//export ferry_omp_target_memset
func ferry_omp_target_memset(address uintptr, value int32, size uintptr, number int32) uintptr {
	defer instance.Guard()
	if t := self(); address != 0 && size > 0 {
		instance.Check(t.Fill(deviceAt(t, number), address, byte(value), size))
	}
	return address
}

//export ferry_omp_target_memset_async
func ferry_omp_target_memset_async(address uintptr, value int32, size uintptr, number, count int32, dependObjects uintptr) uintptr {
	defer instance.Guard()
	if d := deviceAt(self(), number); address != 0 && size > 0 {
		spawn(count, dependObjects, func(t *offload.Thread) error { return t.Fill(d, address, byte(value), size) })
	}
	return address
}
