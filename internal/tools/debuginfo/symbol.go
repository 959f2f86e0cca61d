// Package debuginfo turns addresses, symbols and offsets into what the user wrote: files and lines,
// functions, and members of variables. It reads symbols and DWARF only when asked, and any thread
// may ask. It never takes the lock that dlopen holds, and never faults on a stale address.
package debuginfo

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// longestName bounds a demangled name at 2^9 bytes: a library's templates can run to pages.
const longestName = 9

// Demangle returns a function's name as written, without its parameters.
func Demangle(symbol string) string {
	if function, _, is := ParseKernel(symbol); is {
		symbol = function
	}
	symbol, _, _ = strings.Cut(symbol, ".") // clang's suffixes, such as .omp_outlined
	if name, is := fortranName(symbol); is {
		return name
	}
	return demangle.Filter(symbol, demangle.NoParams, demangle.LLVMStyle, demangle.MaxLength(longestName))
}

// ParseKernel splits __omp_offloading_<device>_<file>_<function>_l<line>, with whatever follows,
// into the mangled function that holds the region and the region's line.
func ParseKernel(symbol string) (function string, line int, is bool) {
	rest, is := strings.CutPrefix(symbol, "__omp_offloading_")
	parts := strings.SplitN(rest, "_", 3)
	if !is || len(parts) < 3 {
		return "", 0, false
	}
	for function = parts[2]; ; {
		at := strings.LastIndex(function, "_l")
		if at < 0 {
			return "", 0, false
		}
		after := function[at+2:]
		digits := after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
		function = function[:at]
		if line, err := strconv.Atoi(digits); err == nil {
			return function, line, true
		}
	}
}

// fortranName reads flang's _QMmodulePprocedure, in which only the tags are capitals.
func fortranName(symbol string) (string, bool) {
	rest, is := strings.CutPrefix(symbol, "_Q")
	parts := strings.FieldsFunc(rest, func(r rune) bool { return 'A' <= r && r <= 'Z' })
	return strings.Join(parts, "::"), is && len(parts) > 0
}
