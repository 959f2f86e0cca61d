// Package limit turns a failure under a low `ulimit` into one message that names the limit. Linking it
// is enough for the failures that would end in Go's own fatal errors: see guard.c.
package limit

/*
#cgo CFLAGS: -D_GNU_SOURCE=
#cgo LDFLAGS: -Wl,--wrap=mmap -Wl,--wrap=malloc -Wl,--wrap=pthread_create
#include <stdlib.h>
#include "guard.h"
#include "limit.h"

static limit_list behind_message(const char *message) { return limit_behind(limit_error_in(message)); }
*/
import "C"

import (
	"syscall"
	"unsafe"

	"ferry/internal/core/addr"
)

// Fix is the advice that goes with a limit.
const Fix = C.LIMIT_FIX

// Behind names the limits that are set and can cause the failure that a message tells of, or returns "".
func Behind(message string) string {
	text := append([]byte(message), 0)
	limits := C.behind_message((*C.char)(unsafe.Pointer(&text[0])))
	return C.GoString(&limits.text[0])
}

// End reports that the system refused something, and ends the process.
func End(what string, refusal syscall.Errno) { C.limit_end(C.CString(what), C.int(refusal)) }

// ForLibomp returns functions to stand in for libomp's imports. They report a refusal and end the process.
func ForLibomp() map[string]addr.Host {
	return map[string]addr.Host{
		"pthread_create": addr.Host(uintptr(C.limit_start_team_thread)),
		"malloc":         addr.Host(uintptr(C.limit_malloc_for_libomp)),
	}
}

// HasStarted reports whether the thread with an id is Ferry's own, or libomp's.
func HasStarted(thread int) bool { return bool(C.limit_has_started(C.int(thread))) }

// Malloc returns 0 for no bytes, or when there is no room. Any other call of malloc then ends the process.
func Malloc(size uintptr) uintptr {
	if size == 0 {
		return 0
	}
	return uintptr(C.limit_try_malloc(C.size_t(size)))
}

// Free takes back what Malloc gave.
func Free(address uintptr) { C.free(addr.Host(address).Pointer()) }

// Hold keeps LeakSanitizer from reporting a block of the C library's whose address only Go has.
func Hold(block addr.Host) { C.limit_hold(block.Pointer()) }
