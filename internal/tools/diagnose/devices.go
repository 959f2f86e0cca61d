package diagnose

import (
	"fmt"
	"strings"

	"ferry/internal/core/offload"
	"ferry/internal/device/image"
)

func noDevice(e *offload.NoDeviceError) Report {
	outcomes := map[offload.Outcome]string{
		offload.UsesHost: "no device can run this code, so its target regions run on the host",
		offload.UsesCPU:  "no GPU can run this code, so its target regions run on the cpu device",
		offload.Stops:    "no device can run this code, and OMP_TARGET_OFFLOAD is mandatory",
	}
	r := Report{Kind: "no-device", What: outcomes[e.Outcome]}
	if len(e.BuiltFor) > 0 {
		r.Details = append(r.Details, "built for "+strings.Join(e.BuiltFor, ", "))
	}
	if len(e.Asked) > 0 {
		r.Details = append(r.Details, "FERRY_DEVICE asks for "+strings.Join(e.Asked, ", "))
	}
	for i, found := range e.Found {
		r.Details = append(r.Details, fmt.Sprintf("device %d is %s (%s)", e.FirstNumber+i, found.Arch, found.Name))
	}
	for _, problem := range append(e.Problems, e.DriverFailures...) {
		r.Details = append(r.Details, problem.Error())
	}
	for _, uncompiled := range e.Uncompiled {
		r.Details = append(r.Details, uncompiled.Error())
	}
	switch {
	case e.Available != "":
		r.add("OMP_AVAILABLE_DEVICES=%q matches none of these", e.Available)
		r.Fix = "change OMP_AVAILABLE_DEVICES, or unset it"
	case len(e.Uncompiled) > 0:
		r.Fix = bitcode(e.Uncompiled[0]).Fix
	case len(e.Problems) > 0:
	case len(e.Found) == 0:
		r.Fix = "see what `ferry doctor` says is missing"
	case e.Found[0].Arch == string(image.X86):
		r.Fix = "rebuild with -fopenmp-targets=x86_64-pc-linux-gnu, or with `ferry cc`"
	default:
		r.Fix = "rebuild with --offload-arch=" + e.Found[0].Arch
	}
	return r
}

func unifiedMemory(e *offload.UnifiedMemoryError) Report {
	r := Report{
		Kind:    "unified-memory",
		What:    e.Library + " requires unified_shared_memory, and the " + e.Device.Name + " cannot reach host memory",
		Details: []string{"mapped data is copied as usual; a kernel that uses unmapped host memory will fault"},
		Fix:     "use a system with HMM or ATS, or run on the cpu device, which `ferry cc` builds for",
	}
	if e.Replaced {
		r.Details, r.Fix = []string{"its target regions run on the cpu device"}, "use a system with HMM or ATS"
	}
	return r
}
