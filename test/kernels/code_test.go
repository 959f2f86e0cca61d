package kernels

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ferry/test/harness"
)

const twoLoops = `
void scale(double *a, long n) {
#pragma omp target teams distribute parallel for simd
  for (long i = 0; i < n; i++) a[i] *= 2;
}
double sum(double *a, int n) {
  double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
int main(void) {}
`

// Speed cannot be measured with no GPU, but what it rests on can be read in the code.
func TestTheRuntimeLeavesPlainCode(t *testing.T) {
	if os.Getenv("FERRY_TEST_BUNDLE") != "" {
		t.Skip("the bundle has no compiler")
	}
	for _, version := range harness.X86.Clangs() {
		llvm, source := harness.FindLLVM(t, version), harness.WriteFile(t, "loops.c", twoLoops)
		folder := filepath.Dir(source)
		harness.Ferry(t, harness.Command{
			Argv: []string{"cc", "-O3", "--offload-arch=sm_90", "-Wl,--save-temps", source}, Dir: folder,
			Env: append(llvm.Env(t), "FERRY_CC="+llvm.Tool("clang"), "CUDA_PATH="+harness.CUDAPath()),
		}).WantSuccess(t)
		ptx := string(readOnly(t, filepath.Join(folder, "*nvptx*.s")))
		kernel := func(name string) string {
			return regexp.MustCompile(`(?s)\.entry \w+_` + name + `_l.*?\n}`).FindString(ptx)
		}

		if scale := kernel("scale"); !strings.Contains(scale, "st.global") || regexp.MustCompile(`call|bar\.|shared|local`).MatchString(scale) {
			t.Errorf("clang %d: a plain loop should have no call, barrier or state:\n%s", version, scale)
		}
		beforeShuffles, _, _ := strings.Cut(kernel("sum"), "shfl")
		if loads := strings.Count(beforeShuffles, "ld.global"); loads < 4 || strings.Contains(kernel("sum"), "local") {
			t.Errorf("clang %d: a sum should be unrolled, and stay in registers:\n%s", version, kernel("sum"))
		}
		if image := readOnly(t, filepath.Join(folder, "*nvptx*.img")); strings.Contains(string(image), ".nv.rel.action") {
			t.Errorf("clang %d: the image was linked, and not assembled as a whole program", version)
		}
	}
}

func readOnly(t *testing.T, pattern string) []byte {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	if len(files) != 1 {
		t.Fatalf("%s matches %q", pattern, files)
	}
	contents, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	return contents
}
