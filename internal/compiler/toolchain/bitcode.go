package toolchain

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// ImageLibraries returns the options with which any clang links an x86-64 image to the languages' libraries.
// Its bitcode does not say what its program was linked to. Ferry binds other names when it loads the image.
func ImageLibraries(clang string, bitcode []byte) ([]string, error) {
	answer, err := exec.Command(clang, "-print-resource-dir").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", clang, err, answer)
	}
	resources := strings.TrimSpace(string(answer)) // PREFIX/lib/clang/VERSION, even behind a wrapper such as ccache
	c := Compiler{Language: C, Path: clang, Prefix: filepath.Join(resources, "..", "..", "..")}
	c.Version, _ = strconv.Atoi(filepath.Base(resources)) // only a message uses it
	libomp, err := c.hostRuntime()
	if err != nil {
		return nil, err
	}
	options := []string{"-L" + libomp, "-Xlinker", "-rpath", "-Xlinker", libomp, "-lomp", "-Wl,--as-needed", "-lm"}
	cxx := "libstdc++.so.6"
	if bytes.Contains(bitcode, []byte("St3__1")) { // the namespace of LLVM's library
		cxx = "libc++.so.1"
	}
	for _, library := range []string{cxx, "libatomic.so.1"} {
		if c.canLink(library) {
			options = append(options, "-l:"+library)
		}
	}
	return options, nil
}
