package fortran

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

// project is a folder of sources. Its path has a space and an accent.
type project struct {
	*testing.T
	folder string
}

func newProject(t *testing.T, files map[string]string) project {
	t.Helper()
	t.Parallel()
	p := project{t, filepath.Join(t.TempDir(), "météo 2")}
	if err := os.Mkdir(p.folder, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(p.folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

// run runs a shell command with ferry on PATH.
func (p project) run(command string) harness.Result {
	p.Helper()
	env := []string{"PATH=" + filepath.Dir(harness.Tree().Command()) + ":" + os.Getenv("PATH"), "FERRY_OFFLOAD_ARCH=none", "FERRY_DEVICE=isolated",
		"OMP_TARGET_OFFLOAD=mandatory", "TREE=" + string(harness.Tree()), "CUDA_PATH=" + harness.CUDAPath()}
	return harness.Exec(p, harness.Command{Argv: []string{"bash", "-c", command}, Dir: p.folder, Env: env})
}

var severalFiles = map[string]string{
	"state.F90": "\ufeff" + strings.ReplaceAll(`#define FACTOR 3
module state
  real, allocatable :: weights(:)
  real :: factor = FACTOR
  !$ACC Declare Create(weights) &
  !$ACC & CopyIn(factor)
end module
`, "\n", "\r\n"),
	"scale.f90": `module scaling
  use state
contains
  real function scaled(i)
    !$acc routine seq
    scaled = factor * weights(i)
  end function
end module
`,
	"size.inc": "      parameter (n = 8)\n",
	"main.f": `      program main
      use scaling
      include 'openacc_lib.h'
      include 'size.inc'
      real a(n)
      allocate(weights(n))
      weights = 7
c$acc update device(weights)
      factor = 0
      call acc_create(a)
*$ACC PARALLEL LOOP
*$ACC& PRESENT(A)
      do 10 i = 1, n
        if (acc_on_device(acc_device_not_host)) a(i) = scaled(i)+factor
   10 continue
      call acc_copyout(a)
      if (all(a .eq. 24) .and. openacc_version .eq. 201811)
     &  print '(a)', 'ok'
      end
`,
	"CMakeLists.txt": `cmake_minimum_required(VERSION 3.24)
project(solver Fortran)
find_package(OpenACC REQUIRED)
find_package(OpenMP REQUIRED)
add_executable(solver main.f scale.f90 state.F90)
target_link_libraries(solver OpenACC::OpenACC_Fortran OpenMP::OpenMP_Fortran)
`,
}

func TestModulesCarryTheirDirectivesAcrossFiles(t *testing.T) {
	p := newProject(t, severalFiles)
	result := p.run(`mkdir m && for f in state.F90 scale.f90 main.f; do ferry fortran -fopenacc -O2 -g --offload-arch=sm_90 -Jm -c $f || exit; done &&
		ferry fortran *.o && ./a.out`)
	if result.WantOK(t).Stderr != "" {
		t.Errorf("want silence: %s", result)
	}
}

func TestCMakeFindsOpenACCAndOpenMP(t *testing.T) {
	newProject(t, severalFiles).run(`cmake -B build --toolchain "$TREE/lib/cmake/Ferry/toolchain.cmake" && cmake --build build && build/solver`).WantOK(t)
}

var twoLanguages = map[string]string{
	"twice.c": `void twice(int *a, int n) {
#pragma omp target teams distribute parallel for map(present, alloc: a[:n])
  for (int i = 0; i < n; i++) a[i] *= 2;
}
`,
	"solve.f90": `subroutine solve() bind(c)
  interface
    subroutine twice(a, n) bind(c)
      integer :: a(*)
      integer, value :: n
    end subroutine
  end interface
  integer :: a(9), total
  !$acc data create(a)
  !$acc kernels
  a = 1
  !$acc end kernels
  call twice(a, 9)
  !$acc kernels
  total = sum(a)
  !$acc end kernels
  !$acc end data
  if (total == 18) print '(a)', 'ok'
end subroutine
`,
	"main.c": "void solve(void);\nint main(void) { solve(); }\n",
}

func TestObjectsOfTheDefaultCompilersLinkTogether(t *testing.T) {
	p := newProject(t, twoLanguages)
	p.run(`export FERRY_OFFLOAD_ARCH=sm_90; ferry cc -O2 -c twice.c main.c && ferry fortran -fopenacc -O2 -c solve.f90 && ar rcs libtwice.a twice.o`).WantSuccess(t)
	p.run(`ferry fortran main.o solve.o -L. -ltwice && ./a.out`).WantOK(t)
	runtime := `"$(dirname "$(flang-22 -print-file-name=libflang_rt.runtime.a)")"`
	p.run(`ferry cc main.o solve.o twice.o -L` + runtime + ` -lflang_rt.runtime -lm && ./a.out`).WantOK(t)
	p.run(`FERRY_CC=clang-19 ferry cc main.o solve.o twice.o`).WantFailure(t, "solve.o is from a newer LLVM than", "clang-19", "link with ferry fortran")
}

func TestReportsAndProfilesUseTheProgramsNamesAndLines(t *testing.T) {
	p := newProject(t, map[string]string{"heat.f90": `program unfilled
  real, allocatable :: heat(:), cold(:)
  allocate(heat(100), cold(9))
  !$omp target map(from: heat)
  heat(1) = heat(1) + 1
  !$omp end target
  !$acc kernels
  cold = 0
  !$acc end kernels
  if (command_argument_count() == 0) stop
  !$acc update self(cold(2:3))
end program
`})
	p.run(`ferry fortran -fopenacc -g heat.f90`).WantSuccess(t)
	p.run(`ferry check -- ./a.out`).WantFailure(t, "heat.f90:4 in main read element 1 of heat", "heat.f90:5", "map heat with to")
	p.run(`ferry profile -o profile -- ./a.out`).WantSuccess(t).WantStderr(t, "heat.f90:4", "heat.f90:8")
	p.run(`./a.out update`).WantFailure(t, "heat.f90:11", "cold(2:3)")
}
