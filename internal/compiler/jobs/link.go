package jobs

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/toolchain"
)

// link runs the linker wrapper with Ferry's device runtime in place of LLVM's, if the build has a use for it.
func (b *build) link(j job) error {
	if b.GPUs == nil {
		return b.show(j)
	}
	runtime, err := b.deviceRuntime()
	if err != nil {
		return fmt.Errorf("building the device runtime: %w", err)
	}
	j = slices.DeleteFunc(j, func(arg string) bool { return arg == "-lomptarget.devicertl" || strings.HasSuffix(arg, "=-lompdevice") })
	j = append(b.alwaysOptimizing(j), runtime)
	if b.GPUs.CUDA != "" {
		cuda, err := b.standInForCUDA()
		if err != nil {
			return err
		}
		j = append(slices.DeleteFunc(j, func(arg string) bool { return strings.Contains(arg, "--cuda-path=") }), "--cuda-path="+cuda)
		if b.Compiler.Version > 19 {
			j = append(j, "--device-compiler="+toolchain.NVIDIA.Triple+"=--cuda-path="+cuda)
		}
	}

	var messages bytes.Buffer
	watching := *b
	watching.stderr = io.MultiWriter(b.stderr, &messages)
	err = watching.show(j)
	if missing := lacksFortran.FindStringSubmatch(messages.String()); err != nil && missing != nil {
		err = fmt.Errorf("a target region calls %s of Fortran's runtime library, which Ferry does not have for GPUs; "+
			"move the statement that needs it out of the region, or build with --offload-arch=none", missing[1])
	}
	if err != nil && gpuToolFailed.Match(messages.Bytes()) {
		return inGPUCode{err}
	}
	return err
}

var gpuToolFailed = regexp.MustCompile(`nvlink (error|fatal)|ptxas.* (error|fatal)|ld\.lld command failed|LLVM ERROR`)

// lacksFortran matches what NVIDIA's linker and lld say of a GPU's code.
var lacksFortran = regexp.MustCompile(`(?:nvlink error.*|ld\.lld: error: undefined [a-z ]*symbol: )'?(_Fortran\w+)`)

// alwaysOptimizing has the runtime inlined and trimmed even at -O0, which leaves the program's own functions alone.
func (b *build) alwaysOptimizing(j job) job {
	if b.Compiler.Version == 19 {
		return append(j.without(0, "--opt-level=O0", "--opt-level=O1", "--device-debug"), "--offload-opt="+sharedLimit)
	}
	for _, vendor := range toolchain.Vendors {
		option := "--device-compiler=" + vendor.Triple + "="
		if j = j.without(0, option+"-g"); !slices.Contains(j, option+"-O3") {
			j = append(j, option+"-O2")
		}
		j = append(j, option+"-flto=full", "--device-linker="+vendor.Triple+"=--plugin-opt="+sharedLimit)
	}
	return j
}
