package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ferry/test/harness"
)

func withCache(folder string) []string {
	return []string{"CUDA_PATH=" + harness.CUDAPath(), "XDG_CACHE_HOME=" + folder}
}

func TestLinksThatStartTogetherShareOneDeviceRuntime(t *testing.T) {
	t.Parallel()
	cache, folder := filepath.Join(t.TempDir(), "caché with spaces"), t.TempDir()
	rules := fmt.Sprintf("all: a b c\n%%: ; '%s' cc --offload-arch=sm_90 '%s' -o $@\n", harness.Tree().Command(), harness.Path("test/cli/"+whichRuntime))
	harness.Exec(t, harness.Command{Argv: []string{"make", "-j3", "-r", "-f", "-"}, Stdin: rules, Dir: folder, Env: withCache(cache)}).WantSuccess(t)
	for _, name := range []string{"a", "b", "c"} {
		if got := imagesOf(t, filepath.Join(folder, name)); !slices.Equal(got, []string{"sm_90", "x86-64"}) {
			t.Errorf("%s has the images %v", name, got)
		}
	}
	if kept, _ := filepath.Glob(filepath.Join(cache, "ferry", "device-runtime", "*", "*")); len(kept) != 1 {
		t.Errorf("the cache holds %q, want one archive", kept)
	}
}

func TestALinkNeedsNoCache(t *testing.T) {
	t.Parallel()
	argv := []string{"cc", "--offload-arch=gfx90a", whichRuntime, "-o", filepath.Join(t.TempDir(), "app")}
	harness.Ferry(t, harness.Command{Argv: argv, Env: withCache(os.DevNull)}).WantSuccess(t)
}

// An object may be from an earlier release, or from a library that plain clang built.
func TestObjectsForLLVMsDeviceRuntimeStillLink(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			folder, env := t.TempDir(), []string{"CUDA_PATH=" + harness.CUDAPath()}
			for _, args := range [][]string{
				{"cc", level, "--device-runtime=llvm", "--offload-arch=sm_90,gfx90a", "-c", harness.Path("examples/heat/heat.c")},
				{"cc", "--offload-arch=none", "heat.o", "-lm"},
			} {
				harness.Ferry(t, harness.Command{Argv: args, Dir: folder, Env: env}).WantSuccess(t)
			}
			if got := imagesOf(t, filepath.Join(folder, "a.out")); !slices.Equal(got, []string{"gfx90a", "sm_90", "x86-64"}) {
				t.Errorf("images: %v", got)
			}
		})
	}
}
