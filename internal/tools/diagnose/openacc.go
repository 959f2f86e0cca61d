package diagnose

import (
	"strings"

	"ferry/internal/core/request"
)

// InDialect returns a fix, which is written for OpenMP, in the terms of the construct that it is for.
func InDialect(fix string, site request.Site) string {
	if site&request.OpenACC == 0 {
		return fix
	}
	return strings.NewReplacer(
		", or use map(always, to: ...)", "",
		"target exit data map(release: ", "acc exit data delete(",
		"target exit data map(from: ", "acc exit data copyout(",
		"target update to", "acc update device",
		"target update from", "acc update self",
		"target regions", "compute constructs",
		"map(", "copy(",
		" with tofrom or from", " with copy or copyout",
		" with to or tofrom", " with copyin or copy",
		" with tofrom", " with copy",
		" with alloc", " with create",
		" with `to`", " with copyin",
		"is_device_ptr, not with map", "deviceptr, not with a data clause",
		"use_device_ptr or omp_get_mapped_ptr", "host_data or acc_deviceptr",
		"omp_target_memcpy", "acc_memcpy_to_device or acc_memcpy_from_device",
	).Replace(fix)
}
