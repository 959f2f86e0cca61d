package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/device/jit"
	"ferry/internal/host/settings"
)

// examineBitcode says how one of a file's images would get to each device, and compiles nothing. A device that
// lacks only a tool counts as served, since rebuilding is not its cure.
func (r *Report) examineBitcode(path string, bitcode *image.Image, images []*image.Image, devices []device.Device, served []bool) {
	compiler, name := jit.New(settings.ReadJIT(os.Getenv)), filepath.Base(path)
	var ways []string
	for i, d := range devices {
		arch := jit.Processor(d.Info().Arch)
		if jit.Choose(images, arch) != bitcode || slices.ContainsFunc(images, d.Runs) {
			continue
		}
		served[i] = true
		job, err := compiler.Plan(bitcode, arch)
		lack, isLacking := errors.AsType[*jit.NoToolError](err)
		var way string
		switch {
		case isLacking:
			way = "cannot be compiled here for " + arch
		case job.Cached != nil:
			way = "is in the cache for " + arch
		default:
			way = fmt.Sprintf("will be compiled for %s by %s", arch, job.Tools.Clang)
		}
		if slices.Contains(ways, way) {
			continue
		}
		if ways = append(ways, way); isLacking {
			r.problem("the bitcode of %s %s: %v; %s, or run `ferry precompile --arch %s %s` on a machine that has the tools", name, way, err, lack.Fix, arch, path)
		}
	}
	r.row(name, "%s from LLVM %d, %s", bitcode, bitcode.Bitcode.LLVM, cmp.Or(strings.Join(ways, ", "), "is used by no device here"))
}
