package llvm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
	"ferry/test/harness"
)

const x86 = "-fopenmp-targets=x86_64-pc-linux-gnu"

// ir runs one of an LLVM's tools, and returns what it printed.
func ir(t *testing.T, version int, tool string, args ...string) string {
	t.Helper()
	llvm := harness.FindLLVM(t, version)
	command := exec.Command(llvm.Tool(tool), args...)
	command.Env = append(os.Environ(), llvm.Env(t)...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return string(output)
}

func hostIR(t *testing.T, version int, source string) string {
	t.Helper()
	return ir(t, version, "clang", "-fopenmp", "-fopenmp-extensions", x86, "--offload-host-only", "-S", "-emit-llvm", "-o", "-", harness.WriteFile(t, "a.c", source))
}

type field struct{ offset, size uintptr }

// layOut returns the fields and the size of a flat structure in LLVM's assembly.
func layOut(t *testing.T, assembly, name string) (fields []field, size uintptr) {
	t.Helper()
	match := regexp.MustCompile(`%(?:struct\.)?` + name + ` = type \{ (.*) \}`).FindStringSubmatch(assembly)
	if match == nil {
		t.Fatalf("clang's output has no type %s", name)
	}
	alignment := uintptr(1)
	for text := range strings.SplitSeq(strings.ReplaceAll(match[1], "ptr", "i64"), ", ") {
		count, bits := uintptr(1), uintptr(0)
		if _, err := fmt.Sscanf(text, "[%d x i%d]", &count, &bits); err != nil {
			if _, err := fmt.Sscanf(text, "i%d", &bits); err != nil {
				t.Fatalf("%s has a field of type %s", name, text)
			}
		}
		size = (size + bits/8 - 1) &^ (bits/8 - 1)
		fields, size, alignment = append(fields, field{size, count * bits / 8}), size+count*bits/8, max(alignment, bits/8)
	}
	return fields, (size + alignment - 1) &^ (alignment - 1)
}

func wantLayout[T any](t *testing.T, assembly, name string) {
	t.Helper()
	ours := reflect.TypeFor[T]()
	fields, size := layOut(t, assembly, name)
	if ours.Size() != size {
		t.Errorf("%v has %d bytes, and %s has %d", ours, ours.Size(), name, size)
	}
	for f := range ours.Fields() {
		if f.Name != "_" && !slices.Contains(fields, field{f.Offset, f.Type.Size()}) {
			t.Errorf("%v.%s has %d bytes at %d, and the fields of %s are %v", ours, f.Name, f.Type.Size(), f.Offset, name, fields)
		}
	}
}

const reduction = `
int main(void) {
  int sum = 0, grid[4][4];
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 9; i++) sum += i;
#pragma omp target update to(grid[0 : 2 : 2][0 : 2])
}`

func TestHostStructuresAreClangs(t *testing.T) {
	for _, version := range harness.X86.Clangs() {
		t.Run(fmt.Sprint("clang", version), func(t *testing.T) {
			host := hostIR(t, version, reduction)
			wantLayout[KernelArgs](t, host, "__tgt_kernel_arguments")
			wantLayout[dimension](t, host, "descriptor_dim")
			if fields, _ := layOut(t, host, "ident_t"); fields[len(fields)-1] != (field{debuginfo.SourceOffset, addr.PointerSize}) {
				t.Errorf("the fields of ident_t are %v", fields)
			}
			want := ArgsOf19
			if version >= 23 {
				want = ArgsOf23
			}
			if !regexp.MustCompile(fmt.Sprintf(`__tgt_kernel_arguments, .*, i32 0, i32 0\n +store i32 %d,`, want)).MatchString(host) {
				t.Errorf("the kernel's arguments are not of version %d", want)
			}

			source := harness.WriteFile(t, "a.c", reduction)
			wrapper := ir(t, version, "clang", "-fopenmp", x86, source, "-o", source+".out", "-Wl,--print-wrapped-module", "-L"+harness.Tree().Lib())
			wantLayout[Descriptor](t, wrapper, "__tgt_bin_desc")
			wantLayout[deviceImage](t, wrapper, "__tgt_device_image")
			if version == 19 {
				wantLayout[shortEntry](t, wrapper, "__tgt_offload_entry")
			} else {
				wantLayout[longEntry](t, wrapper, "__tgt_offload_entry")
			}
		})
	}
}

func TestDeviceStructuresAreClangs(t *testing.T) {
	for _, version := range harness.X86.Clangs() {
		kernel := ir(t, version, "clang", "-fopenmp", "--offload-arch=gfx90a", "-nogpulib", "-nogpuinc", "--offload-device-only",
			"-S", "-emit-llvm", "-o", "-", harness.WriteFile(t, "a.c", reduction))
		if version >= 23 { // the count of slots is gone, and the pointer that follows is aligned past its place
			kernel = strings.Replace(kernel, "ConfigurationEnvironmentTy = type { i8, i8, i8, ", "ConfigurationEnvironmentTy = type { i8, i8, i8, i32, ", 1)
		}
		wantLayout[kernelEnvironment](t, kernel, "ConfigurationEnvironmentTy")
	}
	runtime := ir(t, 19, "llvm-dis", filepath.Join(harness.FindLLVM(t, 19).Lib(), "libomptarget-nvptx-sm_90.bc"), "-o", "-")
	wantLayout[deviceEnvironment](t, runtime, "DeviceEnvironmentTy")
}

func TestMapTypesAreClangs(t *testing.T) {
	const firstMember = 1 << 48
	if parent := request.MapType(firstMember).Parent(); parent != 0 {
		t.Errorf("a member of the first item has the parent %d", parent)
	}
	// Each is the last item of its construct.
	constructs := []struct {
		directive string
		want      request.MapType
	}{
		{"target enter data map(to : a)", request.To},
		{"target exit data map(always, from : a)", request.From | request.Always},
		{"target exit data map(delete : a)", request.Delete},
		{"target enter data map(close, present, alloc : a)", request.Close | request.Present},
		{"target data map(ompx_hold, tofrom : a)\n;", request.To | request.From | request.Hold},
		{"target data use_device_addr(a)\n;", request.ReturnParameter},
		{"target firstprivate(a)\na[0]++;", request.To | request.Private | request.KernelParameter},
		{"target\na[1] = n;", request.Literal | request.Implicit | request.KernelParameter},
		{"target update to(grid[0 : 2 : 2][0 : 2])", request.To | request.NonContiguous},
		{"target enter data map(to : s.n, s.m)", request.To | firstMember},
		{"target enter data map(to : s.p[0 : 2])", request.To | request.PointerAndObject | firstMember},
	}
	source := "void f(int n) {\nint a[8], grid[4][4];\nstruct { int n, m, *p; } s;\n"
	for _, c := range constructs {
		source += "#pragma omp " + c.directive + "\n"
	}
	for _, version := range harness.X86.Clangs() {
		if version > 19 {
			constructs[len(constructs)-1].want = request.Attach
		}
		arrays := regexp.MustCompile(`@\.offload_maptypes.*\[i64 (.*)\]\n`).FindAllStringSubmatch(hostIR(t, version, source+"}\n"), -1)
		if len(arrays) != len(constructs) {
			t.Fatalf("clang %d gave %d arrays of map types for %d constructs", version, len(arrays), len(constructs))
		}
		for i, c := range constructs {
			types := strings.Split(arrays[i][1], ", i64 ")
			if isRegion := c.want.Has(request.KernelParameter); isRegion && version >= 23 {
				types = types[:len(types)-1] // the place of the launch environment
			}
			if got, _ := strconv.ParseUint(types[len(types)-1], 10, 64); request.MapType(got) != c.want {
				t.Errorf("clang %d gives %q the type %#x, want %#x", version, c.directive, got, uint64(c.want))
			}
		}
	}
}
