package instance

import "C"

import (
	"sync"
	"unsafe"
)

var texts sync.Map

// Text returns a C string that is never freed, and is made once for each text. It is null for "".
func Text(text string) uintptr {
	if text == "" {
		return 0
	}
	kept, known := texts.Load(text)
	if !known {
		kept, _ = texts.LoadOrStore(text, uintptr(unsafe.Pointer(C.CString(text))))
	}
	return kept.(uintptr)
}

// Truth returns C's value for a condition.
func Truth(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}
