package diagnose

import (
	"errors"
	"strings"

	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/settings"
)

// Explain turns an error of the runtime into a report.
func Explain(err error) Report {
	failed, is := errors.AsType[*offload.ConstructError](err)
	if !is {
		failed = &offload.ConstructError{Construct: event.Routine, Err: err}
	}
	err = failed.Err
	if r, is := errors.AsType[Report](err); is {
		return r
	}
	if e, is := errors.AsType[*offload.NoDeviceError](err); is {
		return noDevice(e)
	}
	if e, is := errors.AsType[*offload.BitcodeError](err); is {
		return bitcode(e)
	}
	if e, is := errors.AsType[*offload.UnifiedMemoryError](err); is {
		return unifiedMemory(e)
	}
	if e, is := errors.AsType[*offload.HostSymbolError](err); is {
		return hostSymbol(e)
	}
	if e, is := errors.AsType[*offload.SplitVariableError](err); is {
		return splitVariable(e)
	}
	if e, is := errors.AsType[*settings.Error](err); is {
		return Report{Kind: "setting", What: e.Error()}
	}
	if e, is := errors.AsType[*image.VersionError](err); is {
		return Report{Kind: "unsupported", What: e.Error()}
	}
	c := Construct{failed.Construct, failed.Kernel, failed.Site, failed.Caller}
	// Where work is done within its own call, only a kernel's call can end in a kernel's fault.
	if failed.Scene != nil && (c.Kind == event.Target || !failed.Device.Info.Immediate) && len(failed.Scene.Kernels) > 0 {
		return faultOf(failed.Scene, err).report()
	}
	r := explainConstruct(c, failed.Device, err)
	r.Fix = InDialect(r.Fix, c.Site)
	if is {
		r.hint(c)
	} else {
		r.What = strings.TrimPrefix(r.What, c.Directive()+" failed: ")
	}
	return r
}

func explainConstruct(c Construct, d *offload.Device, err error) Report {
	if e, is := errors.AsType[*mapping.OverlapError](err); is {
		return overlap(c, d, e)
	}
	if e, is := errors.AsType[*mapping.NotPresentError](err); is {
		return notPresent(c, d, e)
	}
	if e, is := errors.AsType[*mapping.SizeError](err); is {
		return badSize(c, e)
	}
	if e, is := errors.AsType[*offload.BadFreeError](err); is {
		return badFree(c, d, e.Address)
	}
	if e, is := errors.AsType[*offload.BadDeviceError](err); is {
		return badDevice(c, e)
	}
	if errors.Is(err, device.ErrOutOfMemory) {
		return outOfMemory(c, d, err)
	}
	r := Report{Kind: "device", What: c.Directive() + " failed: " + err.Error()}
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		r.Kind = "unsupported"
	case errors.Is(err, device.ErrBadAccess) && c.Kind == event.Routine && d != nil && d.Info.Immediate:
		r.Kind, r.Fix = "bad-address", copyFix
	case errors.Is(err, device.ErrKernelFault):
		r.add("no target region was running: suspect a copy with a bad device address, an image's constructor, or another library's kernel")
	}
	return r
}
