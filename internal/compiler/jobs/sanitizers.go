package jobs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/compiler/toolchain"
)

func sanitizes(c toolchain.Command) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "-fsanitize=") })
}

// withOneSanitizerRuntime makes the x86-64 image use the program's sanitizer. The linker wrapper would link the image
// with every archive of the program's link. It does not look into a linker script.
func (b *build) withOneSanitizerRuntime(j job) (job, error) {
	for i, arg := range j {
		name := filepath.Base(arg)
		isRuntime := filepath.IsAbs(arg) && strings.HasPrefix(name, "libclang_rt.") && strings.HasSuffix(name, ".a") && strings.Contains(name, "san")
		// Each file has its own copy of asan_static. Since LLVM 23 the image's link adds that itself.
		if isRuntime && (b.Compiler.Version >= 23 || !strings.Contains(name, "asan_static")) {
			j[i] = b.newFile("%d.ld")
			if err := os.WriteFile(j[i], []byte(`INPUT("`+arg+`")`), 0o600); err != nil {
				return nil, err
			}
		}
	}
	forImage := "--device-linker=" + toolchain.HostTriple + "="
	return append(j, forImage+"-z", forImage+"undefs"), nil
}
