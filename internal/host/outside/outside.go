// Package outside tells which of other people's tools are watching this process.
package outside

/*
#include <stddef.h>

extern void __asan_init(void) __attribute__((weak));

static int has_address_sanitizer(void) { return __asan_init != NULL; }
*/
import "C"

import (
	"os"
	"strings"
)

// HasAddressSanitizer reports whether the program runs under AddressSanitizer.
func HasAddressSanitizer() bool { return C.has_address_sanitizer() != 0 }

// HasValgrind reports whether the program runs under valgrind, which always preloads a library of its own.
func HasValgrind() bool { return strings.Contains(os.Getenv("LD_PRELOAD"), "vgpreload_core") }

// HasComputeSanitizer reports whether the program runs under NVIDIA's compute-sanitizer.
func HasComputeSanitizer() bool { return os.Getenv("NV_SANITIZER_INJECTION_PORT_BASE") != "" }

// HasNVIDIATool reports whether one of NVIDIA's profilers or checkers is attached.
func HasNVIDIATool() bool {
	return HasComputeSanitizer() || os.Getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR") != "" || NVTXLibrary() != ""
}

// NVTXLibrary returns the path of the tool's library that wants to hear of ranges, or "".
func NVTXLibrary() string { return os.Getenv("NVTX_INJECTION64_PATH") }
