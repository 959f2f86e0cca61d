package entry

import "C"

import (
	"bytes"
	"cmp"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/front/instance"
	"ferry/internal/front/llvm"
	"ferry/internal/front/llvm/ompt"
	"ferry/internal/front/llvm/targettask"
	"ferry/internal/host/libomp"
	"ferry/internal/host/limit"
	"ferry/internal/host/loader"
	"ferry/internal/host/process"
)

// registered counts libraries. Each needs libomp, so at exit the last one goes before libomp does.
var registered atomic.Int32

// hostHasSettings keeps a later library from undoing what the program has set.
var hostHasSettings atomic.Bool

//export ferryRegister
func ferryRegister(_, address uintptr) {
	defer instance.Guard()
	key := addr.Host(address)
	descriptor := addr.At[llvm.Descriptor](key)
	object, found := loader.ObjectAt(key)
	if found {
		instance.Check(libomp.Bind(object))
		instance.Check(targettask.Adopt(object))
		instance.WatchHost(object)
	}
	if instance.Core.RunsAhead() && libomp.IsBound() {
		instance.Check(adoptClock())
	}
	images := descriptor.Images()
	if !found || object.Path != "" { // dlclose can take a library's bytes from under a loading thread
		for i := range images {
			images[i] = bytes.Clone(images[i])
		}
	}
	entries, err := descriptor.Entries()
	convention, unknown := descriptor.Identify(cmp.Or(object.Path, "/proc/self/exe"), object.Bias)
	library := offload.NewLibrary(key, cmp.Or(object.Path, offload.ProgramPath), images, entries, convention)
	if err = cmp.Or(unknown, err); err != nil {
		library.Images, library.Problems = nil, append(library.Problems, err)
	}
	instance.Core.Register(library)
	registered.Add(1)
	if libomp.IsBound() && !hostHasSettings.Swap(true) {
		libomp.SetTeams(instance.Core.HostTeams())
	}
	ompt.LibraryRegistered()
}

//export ferryUnregister
func ferryUnregister(thread, descriptor uintptr) {
	defer instance.Guard()
	exiting := process.IsExiting()
	if registered.Add(-1) == 0 && exiting {
		beforeLibompEnds()
	}
	instance.Check(instance.ThreadAt(thread, 0).Unregister(addr.Host(descriptor), exiting))
	if !exiting {
		addr.At[llvm.Descriptor](addr.Host(descriptor)).Forget()
	}
	ompt.LibraryUnregistered()
}

//export ferry___tgt_register_requires
func ferry___tgt_register_requires(flags int64) { instance.Core.Require(request.Requirements(flags)) }

// beforeLibompEnds protects other threads from libomp's destructor, which frees what they use. They may be
// in libomp outside any construct, where they cannot be held, so the destructor is left out while one is at
// work. Otherwise it must run: it ends pending tasks, the teams' thread-local objects, and a tool.
func beforeLibompEnds() {
	process.Quiesce()
	if libomp.IsBound() && process.OthersAreAtWork(limit.HasStarted) && !ompt.HasTool() {
		instance.Check(libomp.KeepToTheEnd())
	}
}
