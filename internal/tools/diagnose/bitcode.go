package diagnose

import (
	"errors"
	"strings"

	"ferry/internal/core/offload"
	"ferry/internal/device/jit"
)

func bitcode(e *offload.BitcodeError) Report {
	lines := strings.Split(e.Error(), "\n")
	r := Report{Kind: "bitcode", What: lines[0], Details: lines[1:]}
	file := e.Library
	if file == offload.ProgramPath {
		file = "PROGRAM"
	}
	if lack, is := errors.AsType[*jit.NoToolError](e); is {
		r.Fix = lack.Fix + "; or, on a machine that has the tools, fill that cache with `ferry precompile --arch " + e.Arch + " " + file + "`"
	} else if errors.Is(e, jit.ErrNotKept) {
		r.Fix = "set FERRY_JIT_CACHE to a folder that can be written; until then each run compiles again"
	} else {
		r.Fix = "set FERRY_JIT_CC to another clang, or rebuild for " + e.Arch + " without -fopenmp-target-jit"
	}
	return r
}
