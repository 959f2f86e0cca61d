package diagnose

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/request"
)

// The checker's findings use the same words as these reports.

// DebugHint is the line for a program that was built without -g.
const DebugHint = debugHint

// Construct returns such as "the kernel at solver.c:13 in step".
func Construct(kind event.Construct, kernel string, site request.Site, caller addr.Host) string {
	return construct{kind, kernel, site, caller}.String()
}

// Bytes returns such as "400 bytes" or "1.5 MiB".
func Bytes(count uintptr) string { return bytesOf(count) }
