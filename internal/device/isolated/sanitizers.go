package isolated

// #include "protocol.h"
import "C"

import (
	"strings"

	"ferry/internal/core/addr"
)

// standInFor names the worker's replacement for a symbol of a sanitizer's runtime, or returns "". That runtime
// is in the program, so kernels run here without its checks.
func standInFor(symbol string) string {
	if check, is := strings.CutPrefix(symbol, "__ubsan_handle_"); is {
		if strings.HasSuffix(check, "_abort") || check == "builtin_unreachable" || check == "missing_return" {
			return "abort" // the caller does not expect it to return
		}
		return "unsanitized_nothing"
	}
	switch name, is := strings.CutPrefix(symbol, "__asan_"); {
	case !is:
		return ""
	case name == "memcpy" || name == "memmove" || name == "memset":
		return name
	case name == "init":
		return "unsanitized_start"
	case name == "set_shadow_00":
		return "unsanitized_clear_shadow"
	case strings.HasPrefix(name, "option_"):
		return "unsanitized_zero"
	case strings.HasPrefix(name, "report_"):
		return "abort"
	}
	return "unsanitized_nothing"
}

// replaceSanitizers fills the references to a sanitizer's runtime that the loader has left null.
func (m *Module) replaceSanitizers() error {
	for _, reference := range m.Image.References() {
		if name := standInFor(reference.Name); name != "" && m.Slot(reference.Slot) == 0 {
			address, _, err := m.owner.askMain(C.FIND_ROUTINE, 0, 0, name)
			if err != nil {
				return err
			}
			*m.slot(reference.Slot) = addr.Device(address)
		}
	}
	return nil
}
