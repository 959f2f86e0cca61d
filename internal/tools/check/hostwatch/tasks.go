package hostwatch

/*
#include "../../../host/libomp/libomp.h"
#include "openmp.h"
*/
import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/host/rescue"
)

// Thread tells one of the host's threads from the others that are alive.
type Thread uintptr

// Phase is the part of a parallel region between two barriers. It is zero for a thread that is in none, or that
// may be ordered with the others by a lock, an atomic or a task.
type Phase struct{ region, number uint64 }

// Locate returns the calling thread and its phase, and whether it is in a task that Tasks was told of.
func Locate() (thread Thread, phase Phase, isInTask bool) {
	at := C.host_locate()
	if at.region != 0 {
		phase = Phase{uint64(at.region), uint64(at.phase)}
	}
	return Thread(at.thread), phase, bool(at.is_in_target_task)
}

// Dependence is an item of a depend clause.
type Dependence struct {
	Address addr.Host
	Writes  bool
	IsAll   bool // omp_all_memory
}

// Tasks hears of the target tasks that threads start and wait for. Set it before Adopt.
var Tasks interface {
	Begun(Thread, []Dependence)
	Ended(Thread)
	// Awaited is for the tasks that something with those dependences follows, and AwaitedAll for all of the thread's.
	Awaited(Thread, []Dependence)
	AwaitedAll(Thread)
}

func dependences(list uintptr, count int32) (all []Dependence) {
	const in, allMemory = 0x1, 0x80
	for _, d := range addr.Array[C.kmp_dependence](addr.Host(list), int(count)) {
		all = append(all, Dependence{addr.Host(d.address), d.kind != in, d.kind&allMemory != 0 || d.address == ^C.uintptr_t(0)})
	}
	return all
}

//export ferryTaskBegun
func ferryTaskBegun(thread, list uintptr, count int32) {
	defer rescue.Recover()
	Tasks.Begun(Thread(thread), dependences(list, count))
}

//export ferryTaskEnded
func ferryTaskEnded(thread uintptr) {
	defer rescue.Recover()
	Tasks.Ended(Thread(thread))
}

//export ferryTasksAwaited
func ferryTasksAwaited(thread, list uintptr, count int32) {
	defer rescue.Recover()
	if count < 0 {
		Tasks.AwaitedAll(Thread(thread))
	} else {
		Tasks.Awaited(Thread(thread), dependences(list, count))
	}
}
