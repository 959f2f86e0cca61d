package doctor

import (
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/cli/runner"
	"ferry/internal/compiler/toolchain"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/installation"
)

func (r *Report) examineProgram(tree installation.Tree, program string, devices []device.Device) {
	path, err := locate(program)
	if err != nil {
		r.problem("%v", err)
		return
	}
	file, err := elf.Open(path)
	if err != nil {
		r.problem("%s is not a compiled program or library; for a script, name the program or library that it uses", program)
		return
	}
	defer file.Close()

	r.begin("Program " + program)
	offloads := false
	for _, module := range append([]string{path}, r.libraries(tree, path)...) {
		offloads = r.examineImages(module, devices) || offloads
	}
	switch {
	case offloads:
	case file.Section(".gnu.offload_funcs") != nil:
		r.problem("%s offloads through GCC's runtime, which Ferry does not replace; rebuild it with ferry cc, ferry c++ or ferry fortran", program)
	default:
		r.problem("%s and the libraries that it links to hold no device image; build it with ferry cc, "+
			"or name the library that it loads while it runs", program)
	}
}

// locate accepts a library, or a program that is only on PATH.
func locate(program string) (string, error) {
	if info, err := os.Stat(program); err == nil && !info.IsDir() {
		return filepath.Abs(program)
	}
	return runner.Find(program)
}

var linkedLibrary = regexp.MustCompile(`(?m)^\t(?:(\S+) => )?(?:not found|(.*/.+) \(0x[0-9a-f]+\))$`)

// libraries returns the paths of the libraries that the program loads under `ferry run`.
func (r *Report) libraries(tree installation.Tree, program string) []string {
	ldd := exec.Command("ldd", program)
	ldd.Env, _ = runner.Environment(tree, os.Environ()) // a broken tree has been reported
	output, _ := ldd.Output()                           // a static program has none

	var paths []string
	for _, match := range linkedLibrary.FindAllStringSubmatch(string(output), -1) {
		name, path := match[1], match[2]
		switch {
		case strings.HasPrefix(name, "libomptarget.so") && filepath.Dir(path) != tree.Lib():
			r.problem("it needs %s, and Ferry stands in for LLVM %d to %d only; rebuild it with one of those",
				name, installation.LLVMVersions[0], slices.Max(installation.LLVMVersions))
		case path == "":
			r.problem("it needs %s, which was not found; install it, or add its folder to LD_LIBRARY_PATH", name)
		default:
			paths = append(paths, path)
		}
	}
	return paths
}

// examineImages reports whether the program or library at path has any device images.
func (r *Report) examineImages(path string, devices []device.Device) bool {
	name := filepath.Base(path)
	embedded, err := image.Embedded(path)
	if err != nil {
		r.problem("%s: %v", name, err)
		return true
	}
	if len(embedded) == 0 {
		return false
	}
	version, err := image.Compiler(path, embedded)
	if unknown, is := errors.AsType[*image.CompilerError](err); is {
		r.row(name, "built by LLVM %d, which Ferry does not know", unknown.Version)
		r.problem("%s cannot offload: %v", name, err)
		return true
	} else if version > 0 {
		r.row(name, "built by LLVM %d", version)
	}
	var built []string
	served := make([]bool, len(devices))
	var images []*image.Image
	for _, data := range embedded {
		if parsed, err := image.Parse(data); err != nil {
			r.row(name, "unusable image: %v", err)
		} else {
			images = append(images, parsed)
		}
	}
	for _, parsed := range images {
		built = append(built, parsed.String())
		if parsed.Bitcode != nil {
			r.examineBitcode(path, parsed, images, devices, served)
			continue
		}
		var kinds []string
		for i, d := range devices {
			if d.Runs(parsed) {
				served[i] = true
				kinds = append(kinds, d.Info().Kind)
			}
		}
		runs := "runs on no device here"
		if kinds != nil {
			runs = "runs on " + strings.Join(slices.Compact(kinds), ", ")
		}
		r.row(name, "%s image, %s", parsed, runs)
	}
	r.judge(name, built, devices, served)
	return true
}

// judge says how to rebuild when no device has an image, or a GPU is left idle.
func (r *Report) judge(name string, built []string, devices []device.Device, served []bool) {
	var idle []string
	for i, d := range devices {
		arch := d.Info().Arch
		if _, err := toolchain.VendorOf(arch); err == nil && !served[i] && !slices.Contains(idle, arch) {
			idle = append(idle, arch)
		}
	}
	fix := "rebuild it with ferry cc, or add -fopenmp-targets=x86_64-pc-linux-gnu"
	if idle != nil {
		fix = "rebuild it with --offload-arch=" + strings.Join(idle, ",")
	}
	switch {
	case built == nil:
		r.problem("%s has no usable device image", name)
	case !slices.Contains(served, true):
		r.problem("%s is built for %s, which no device here runs; %s", name, strings.Join(built, ", "), fix)
	case idle != nil:
		r.advise("%s has no image for this machine's %s; %s", name, strings.Join(idle, ", "), fix)
	}
}
