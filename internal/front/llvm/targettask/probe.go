package targettask

// #include "task.h"
import "C"

import (
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/front/llvm/ompt"
)

// readable is nil until libomp has been probed. Threads that race each probe it, and wait for no one.
var readable atomic.Pointer[bool]

// nodesAreReadable probes libomp the first time. A tool that watches tasks would see the probe's,
// so with one the nodes are never read.
func nodesAreReadable(gtid C.int32_t) bool {
	if answer := readable.Load(); answer != nil {
		return *answer
	}
	answer := false
	if !ompt.WatchesTasks() {
		scope := C.libomp_begin_scope(gtid) // keeps the probe's dependences apart from the program's
		answer = recognizes(libompGraph{gtid})
		C.libomp_end_scope(gtid, scope)
	}
	readable.Store(&answer)
	return answer
}

// libompGraph runs each task as soon as it can run, and so never lets one of the program's in between.
type libompGraph struct {
	gtid C.int32_t
}

func (g libompGraph) start(reads, writes variables) probeTask {
	t := C.target_task_probe(g.gtid, C.uint(reads), C.uint(writes))
	return probeTask{addr.Host(t.task), addr.Host(t.node), addr.Host(t.event)}
}

func (libompGraph) successors(t probeTask) addr.Host {
	return addr.Host(C.target_task_probe_successors(C.uintptr_t(t.task)))
}

func (libompGraph) finish(t probeTask) { C.target_task_probe_finish(C.uintptr_t(t.event)) }
