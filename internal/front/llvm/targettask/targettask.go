// Package targettask joins libomp's target tasks to the runtime's asynchronous operations.
//
// A nowait construct is a libomp task whose routine calls the runtime. The runtime starts the work
// and returns, and libomp polls the task until the work is done. Libomp would start a dependent
// task only then, and only on a thread that is waiting. So when all of a new task's predecessors
// are already on a device, its routine is run early and the device keeps the order.
package targettask

// #include "task.h"
import "C"

import (
	"runtime"
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/host/libomp"
	"ferry/internal/host/loader"
	"ferry/internal/host/rescue"
	"ferry/internal/host/spin"
)

// HasQueues reports whether any device works while the host goes on. Set it before Adopt.
var HasQueues func() bool

//export ferryHasQueues
func ferryHasQueues() C.int {
	defer rescue.Recover()
	if HasQueues() {
		return 1
	}
	return 0
}

// Adopt takes over the target tasks of a program or library.
func Adopt(object loader.Object) error {
	if !libomp.IsBound() {
		return nil
	}
	offloading.Clear() // the object may lie where an unloaded one did
	return object.Rebind(map[string]addr.Host{
		"__kmpc_omp_target_task_alloc": addr.Host(C.target_task_hook(0)),
		"__kmpc_omp_task_with_deps":    addr.Host(C.target_task_hook(1)),
	})
}

// record is a task that has started work on a device.
type record struct {
	work   *offload.Task
	waiter spin.Waiter

	lock spin.Mutex
	node addr.Host // its place in libomp's graph, until libomp is told that it is done
}

// history is one libomp thread's latest records, where a new task's predecessors are looked for.
type history struct {
	records [16]*record
	next    int
	order   offload.Order
}

var histories sync.Map // libomp's thread number to *history

func historyOf(gtid C.int32_t) *history {
	h, known := histories.Load(gtid)
	if !known {
		h, _ = histories.LoadOrStore(gtid, &history{})
	}
	return h.(*history)
}

// offloading holds the routines that are safe to run early. A routine can also be the host's
// version of a region, under a false if clause, so each must first be seen to call the runtime.
var offloading sync.Map

type routineOn struct {
	routine uintptr
	device  int
}

// Defer calls construct, and lets its work go on after it returns if the caller is a target task.
// A construct that reads host memory just to list its items is never started early.
func Defer(t *offload.Thread, device int, readsHost bool, construct func()) {
	t.NoWait = true
	defer func() { t.NoWait = false }()
	running := C.target_task_running()
	if running.task == nil || t.Order != nil {
		construct()
		return
	}
	h := historyOf(running.gtid)
	t.Order = &h.order
	construct()
	t.Order = nil
	if len(h.order.After) == 0 {
		return
	}
	r := &record{work: h.order.After[0], node: addr.Host(running.node)}
	h.order.After = h.order.After[:0]
	running.task.record = C.uintptr_t(cgo.NewHandle(r))
	if r.node == 0 {
		return
	}
	h.records[h.next], h.next = r, (h.next+1)%len(h.records)
	key := routineOn{uintptr(running.routine), device}
	if _, known := offloading.Load(key); !known && !readsHost {
		offloading.Store(key, nil)
	}
}

// node is the start of libomp's kmp_base_depnode_t.
type node struct {
	successors   addr.Host   // a list, newest first, whose cells start with a node's address
	_            [15]uintptr // its task, its mutexes and its lock
	predecessors atomic.Int32
	references   atomic.Int32
}

func (r *record) precedes(successor addr.Host) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.node == 0 {
		return false
	}
	newest := addr.At[node](r.node).successors
	return newest != 0 && *addr.At[addr.Host](newest) == successor
}

//export ferryTaskIsBlocked
func ferryTaskIsBlocked(gtid C.int32_t, task *C.kmp_task, own *C.target_task, place uintptr, device C.int) {
	defer rescue.Recover()
	if _, safe := offloading.Load(routineOn{uintptr(unsafe.Pointer(own.routine)), int(device)}); !safe || place == 0 {
		return
	}
	// The count is read first: a predecessor that is found afterwards was certainly part of it.
	blocked := addr.At[node](addr.Host(place))
	predecessors, h := int(blocked.predecessors.Load()), historyOf(gtid)
	for age := 1; age <= len(h.records) && len(h.order.After) < predecessors; age++ {
		if r := h.records[(h.next-age+len(h.records))%len(h.records)]; r != nil && r.precedes(addr.Host(place)) {
			h.order.After = append(h.order.After, r.work)
		}
	}
	if predecessors > 0 && len(h.order.After) == predecessors && blocked.references.Load() > 0 {
		C.target_task_run_early(gtid, task)
	}
	h.order.After = h.order.After[:0]
}

// Query is libomp's poll of a task. It clears the handle once the task's work is complete.
func Query(handle *uintptr) error {
	r := cgo.Handle(*handle).Value().(*record)
	done, err := r.work.Poll()
	if !done {
		// Libomp polls its newest task again and again, so the older ones get their turn here.
		C.target_task_yield()
		r.waiter.Step()
		return nil
	}
	r.lock.Lock()
	r.node = 0
	r.lock.Unlock()
	cgo.Handle(*handle).Delete()
	*handle = 0
	return err
}

// Spawn runs work as a target task, after the tasks that a list of depend objects names.
func Spawn(work func(), dependObjects []addr.Host) {
	if !libomp.IsBound() {
		work()
		return
	}
	// A depend object points to an array of dependences, whose length is in the cell before it.
	var list []C.kmp_dependence
	for _, object := range dependObjects {
		list = append(list, addr.Array[C.kmp_dependence](object, int(addr.At[C.kmp_dependence](object-C.sizeof_kmp_dependence).address))...)
	}
	C.target_task_spawn(C.uintptr_t(cgo.NewHandle(work)), C.int32_t(len(list)), C.uintptr_t(addr.Of(unsafe.SliceData(list))))
	runtime.KeepAlive(list)
}

//export ferryRunSpawned
func ferryRunSpawned(work uintptr) {
	defer cgo.Handle(work).Delete()
	cgo.Handle(work).Value().(func())()
}
