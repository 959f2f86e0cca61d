// Libferry is the runtime as a shared library: the C symbols that programs call, and no logic.
// exports.h lists them.
package main

import (
	"slices"
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/front/llvm"
	"ferry/internal/front/llvm/ompt"
	"ferry/internal/front/llvm/targettask"
	"ferry/internal/host/libomp"
	"ferry/internal/host/limit"
	"ferry/internal/host/process"
	"ferry/internal/host/rescue"
	"ferry/internal/host/settings"
	"ferry/internal/tools/info"
)

func main() {}

var (
	// core is set by the first thread to attach. An init function would run on a thread of Go's
	// own, which cannot use the loader while the program is inside dlopen.
	core    *offload.Runtime
	threads atomic.Pointer[[]*offload.Thread]
)

func init() {
	threads.Store(&[]*offload.Thread{nil})
	process.OnAttach, rescue.OnPanic, llvm.Fail = attach, panicked, check
	libomp.Imports = limit.ForLibomp()
	targettask.HasQueues = func() bool {
		return slices.ContainsFunc(core.Devices(), func(d *offload.Device) bool { return !d.Info.Immediate })
	}
}

func attach(number uintptr) {
	if core == nil {
		start()
	}
	if all := *threads.Load(); number < uintptr(len(all)) {
		all[number].Order, all[number].RegionDialect = nil, 0
		accThreads.Delete(all[number])
	} else {
		all = append(all, core.NewThread())
		threads.Store(&all)
	}
}

func start() {
	chosen, failures := settings.Read(process.Getenv)
	for _, failure := range failures {
		if failure.Fatal() {
			check(failure)
		}
		host{}.Warn(failure)
	}
	core = newRuntime(chosen)
	core.OnOpen = sync.OnceFunc(func() { watch(&chosen) })
	info.SetLevel(chosen.Info)
	startProfile(chosen.Profile)
}

// beforeLibompEnds protects other threads from libomp's destructor, which frees what they use. They may be
// in libomp outside any construct, where they cannot be held, so the destructor is left out while one is at
// work. Otherwise it must run: it ends pending tasks, the teams' thread-local objects, and a tool.
func beforeLibompEnds() {
	process.Quiesce()
	if libomp.IsBound() && process.OthersAreAtWork(limit.HasStarted) && !ompt.HasTool() {
		check(libomp.KeepToTheEnd())
	}
}

func threadAt(number, caller uintptr) *offload.Thread {
	t := (*threads.Load())[number]
	t.Caller, t.Dialect = addr.Host(caller), t.RegionDialect
	return t
}

// self returns the calling thread, for an export that is entered through its stub.
func self() *offload.Thread {
	number, caller := process.Current()
	return threadAt(number, uintptr(caller))
}

// host is the process, as the runtime sees it.
type host struct{}

func (host) Policy() (disabled, mandatory bool) {
	policy := libomp.OffloadPolicy()
	return policy == libomp.Disabled, policy == libomp.Mandatory
}

func (host) Warn(err error) { explain("warning", err) }

func (host) Loaded() { process.WatchExit() }
