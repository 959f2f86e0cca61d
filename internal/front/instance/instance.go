// Package instance starts and ends the process's one runtime, which every front shares. It reads the
// settings, connects the tools, keeps the state of each thread, and ends the program on a failure.
//
// A thread is attached before its first call into the runtime, and is known by a number from then on.
package instance

import (
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/front/llvm/ompt"
	"ferry/internal/front/openacc"
	"ferry/internal/host/libomp"
	"ferry/internal/host/limit"
	"ferry/internal/host/outside"
	"ferry/internal/host/process"
	"ferry/internal/host/rescue"
	"ferry/internal/host/settings"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/info"
	"ferry/internal/tools/nvtx"
	"ferry/internal/tools/recording/capture"
)

var (
	// Core is set by the first thread to attach. An init function would run on a thread of Go's
	// own, which cannot use the loader while the program is inside dlopen.
	Core    *offload.Runtime
	threads atomic.Pointer[[]*Thread]
)

// Thread is the state of one of the program's threads, which alone may use it.
type Thread struct {
	*offload.Thread
	OpenACC *openacc.Thread // nil until the thread uses OpenACC
}

func init() {
	threads.Store(&[]*Thread{nil})
	process.OnAttach, rescue.OnPanic = attach, panicked
	libomp.Imports = limit.ForLibomp()
}

func attach(number uintptr) {
	if Core == nil {
		start()
	}
	if all := *threads.Load(); number < uintptr(len(all)) {
		all[number].Order, all[number].RegionDialect, all[number].OpenACC = nil, 0, nil
	} else {
		all = append(all, &Thread{Thread: Core.NewThread()})
		threads.Store(&all)
	}
}

func start() {
	chosen, failures := settings.Read(process.Getenv)
	for _, failure := range failures {
		if failure.Fatal() {
			Check(failure)
		}
		Warn(failure)
	}
	// NVIDIA's tools show a graph in place of its kernel, and would measure and check host memory in place of the GPU's.
	if outside.HasNVIDIATool() {
		chosen.Graphs, chosen.ZeroCopy = 0, false
	}
	// A recorded launch has the device to itself, with all its data in the device's memory.
	if chosen.Record.Folder != "" {
		chosen.RunAhead, chosen.ZeroCopy = false, false
	}
	Core = newRuntime(chosen)
	capture.Start(Core, chosen.Record, func(r diagnose.Report) { show(r, "warning") })
	Core.OnOpen = sync.OnceFunc(func() { watch(&chosen) })
	info.SetLevel(chosen.Info)
	startProfile(chosen.Profile)
}

// ThreadAt returns an attached thread, and notes where the program called from.
func ThreadAt(number, caller uintptr) *Thread {
	t := (*threads.Load())[number]
	t.Caller, t.Dialect = addr.Host(caller), t.RegionDialect
	return t
}

// Self returns the calling thread, for an entry point that is entered through its stub.
func Self() *Thread {
	number, caller := process.Current()
	return ThreadAt(number, uintptr(caller))
}

// host is the process, as the runtime sees it.
type host struct{}

func (host) Policy() (disabled, mandatory bool) {
	policy := libomp.OffloadPolicy()
	return policy == libomp.Disabled, policy == libomp.Mandatory
}

func (host) Warn(err error) { Warn(err) }

func (host) Opening() {
	ConnectTool()
	if path := outside.NVTXLibrary(); path != "" && !hasOfferedRanges.Swap(true) {
		if err := nvtx.Connect(path); err != nil {
			Warn(err)
		}
	}
}

// hasOfferedRanges is no sync.Once, since a thread that holds the loader's lock must not wait for one that needs it.
var hasOfferedRanges atomic.Bool

func (host) Aside() func(func() error) error { return process.Aside() }

func (host) Loaded() { process.WatchExit() }

// ConnectTool offers the devices to the program's OMPT tool, if it has one.
func ConnectTool() { ompt.Connect(Core, len(Core.Devices())) }
