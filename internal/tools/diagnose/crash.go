package diagnose

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/process"
	"ferry/internal/tools/debuginfo"
)

// Crash explains a crash that offloading has a part in. Any other is the program's own business.
func Crash(r *offload.Runtime, crash process.Crash) (report Report, explained bool) {
	activities := r.Activities()
	own := slices.IndexFunc(activities, func(a offload.Activity) bool { return uintptr(a.Thread+1) == crash.Thread && !a.Deferred })
	if crash.HasAddress && (own < 0 || activities[own].Phase == offload.Launched) {
		for _, d := range r.Devices() {
			if !d.Info.ReachesHost && d.Holds(addr.Device(crash.Address)) {
				return devicePointer(d, crash), true
			}
		}
	}
	if crash.Handled && crash.Protected { // the program guards its own pages, and may mend this and go on
		return Report{}, false
	}
	if f := kernelCrash(activities, crash); f != nil {
		return f.report(), true
	}
	if crash.HasAddress && own >= 0 {
		return badCopy(activities[own:own+1], crash.Address)
	}
	return Report{}, false
}

// badCopy explains a fault in a copy that the runtime was making for one of the activities.
func badCopy(activities []offload.Activity, address addr.Host) (Report, bool) {
	for i := range activities {
		for j, item := range activities[i].Items {
			isCopied := item.Type.Has(request.To|request.From) && !item.Type.Has(request.Literal|request.Attach) && item.Size > 0
			if isCopied && (item.Begin <= address && address < item.End() || max(item.Begin, address) < nullPages) {
				return badHostRange(&activities[i], &activities[i].Items[j], address), true
			}
		}
	}
	if at := slices.IndexFunc(activities, func(a offload.Activity) bool { return a.Construct == event.Routine }); at >= 0 {
		return badHostRange(&activities[at], nil, address), true
	}
	return Report{}, false
}

// callers returns the return addresses of a crashed thread.
func callers(crash process.Crash) []addr.Host {
	if debuginfo.IsLoaded(crash.Instruction) {
		return crash.Returns()
	}
	// A call through a bad pointer leaves nothing to unwind from, but its return address is on top.
	var top [addr.PointerSize]byte
	crash.Stack.Peek(top[:])
	return []addr.Host{addr.Host(binary.LittleEndian.Uint64(top[:]))}
}

func accessOf(crash process.Crash) device.Access {
	if crash.Wrote {
		return device.Wrote
	}
	return device.Read
}

func devicePointer(d *offload.Device, crash process.Crash) Report {
	at := debuginfo.Code(crash.Instruction)
	where := at.String()
	for _, caller := range callers(crash) {
		if at.File != "" && !at.IsSystem() {
			break
		}
		if outer := debuginfo.Call(caller); outer.File != "" && !outer.IsSystem() {
			where, at = fmt.Sprintf("%v, through a call into %s,", outer, at.Object), outer
		}
	}
	r := Report{
		Kind: "device-pointer",
		What: fmt.Sprintf("host code at %s %v an address on %s", where, accessOf(crash), onDevice(d)),
		Fix:  "copy the data with omp_target_memcpy, or use the address only in target regions",
	}
	address := addr.Device(crash.Address)
	if b, found := holder(blocksOf(d.Scene()), address); !found {
		r.add("%v is device memory that is in no live mapping or allocation", address)
	} else if r.add("%v is %s into %v", address, Bytes(address-b.address), b); b.mapping != nil {
		r.Fix = InDialect("use the host's own variable, and bring it up to date with target update from", b.mapping.Site)
	} else {
		r.Fix = InDialect(r.Fix, b.allocation.Site)
	}
	if at.File == "" {
		r.add(DebugHint)
	}
	return r
}

var signalCauses = map[syscall.Signal]error{
	syscall.SIGSEGV: device.Fault(device.ErrBadAccess, errors.New("it followed a wild or misaligned pointer")),
	syscall.SIGBUS:  device.Fault(device.ErrBadAccess, errors.New("it followed a wild or misaligned pointer")),
	syscall.SIGFPE:  errors.New("it divided an integer by zero, or raised a floating-point trap"),
	syscall.SIGILL:  errors.New("it reached a trap, or an instruction that this processor lacks"),
	syscall.SIGABRT: errors.New("it failed an assertion or called abort"),
}

// kernelCrash returns the fault of a kernel that runs in this process, or nil if the thread was in none.
func kernelCrash(activities []offload.Activity, crash process.Crash) *fault {
	running := slices.DeleteFunc(slices.Clone(activities), func(a offload.Activity) bool {
		return a.Phase != offload.Launched || !a.Device.Info.Immediate || !a.Device.Info.ReachesHost
	})
	if len(running) == 0 {
		return nil
	}
	var frames []debuginfo.Place
	if debuginfo.InImage(crash.Instruction) {
		frames = append(frames, debuginfo.Code(crash.Instruction))
	}
	for _, caller := range callers(crash) {
		if debuginfo.InImage(caller) {
			frames = append(frames, debuginfo.Call(caller))
		}
	}
	if len(frames) == 0 {
		return nil
	}
	f := &fault{cause: signalCauses[crash.Signal], code: frames[max(slices.IndexFunc(frames, func(p debuginfo.Place) bool { return !p.IsSystem() }), 0)]}
	for i := range running {
		f.kernels = append(f.kernels, &running[i])
	}
	f.narrow(func(k *offload.Activity) bool { return uintptr(k.Thread+1) == crash.Thread })
	f.narrow(func(k *offload.Activity) bool {
		return slices.ContainsFunc(frames, func(p debuginfo.Place) bool { return isPartOf(p.Symbol, k.Kernel) })
	})
	f.scene = f.kernels[0].Device.Scene()
	if crash.HasAddress {
		f.access = &device.AddressFault{Address: addr.Device(crash.Address), Span: 1, Access: accessOf(crash)}
	}
	return f
}
