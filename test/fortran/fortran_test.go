// Package fortran tests `ferry fortran` and the device library that it links into flang's images.
package fortran

import (
	"path/filepath"
	"testing"

	"ferry/test/harness"
)

func TestTargetRegionsRunInParallelOnTheCPUDevices(t *testing.T) {
	for name, c := range map[string]struct{ optimization, want string }{
		"loops":      {"-O2", "ok\n"},
		"reductions": {"-O0", "ok\n"},
		"components": {"-O0", "ok\n"},
		"output":     {"-O2", "before\n on a device\nok\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, program := harness.Path("test/fortran/testdata/"+name+".f90"), filepath.Join(t.TempDir(), name)
			// Compiling and linking apart, as make does, must not warn.
			for _, step := range [][]string{{"-c", source, "-o", program + ".o"}, {program + ".o", "-o", program}} {
				result := harness.Ferry(t, harness.Command{Argv: append([]string{"fortran", c.optimization}, step...)})
				if result.WantSuccess(t).Stderr != "" {
					t.Errorf("want silence: %s", result)
				}
			}
			for _, device := range harness.CPUDevices {
				env := []string{"FERRY_DEVICE=" + device, "OMP_NUM_THREADS=2"}
				if result := harness.Exec(t, harness.Command{Argv: []string{program}, Env: env}).WantOK(t); result.Stdout != c.want || result.Stderr != "" {
					t.Errorf("want %q alone: %s", c.want, result)
				}
			}
		})
	}
}

func TestAKernelUsesTheDeviceSideOfAModuleInALibrary(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	library, program := filepath.Join(folder, "libgains.so"), filepath.Join(folder, "program")
	for _, step := range [][]string{
		{"-shared", "-fPIC", harness.Path("test/fortran/testdata/library_module.f90"), "-o", library},
		{harness.Path("test/fortran/testdata/library_user.f90"), "-L", folder, "-lgains", "-Wl,-rpath," + folder, "-o", program},
	} {
		harness.Ferry(t, harness.Command{Argv: append([]string{"fortran", "-O2", "-J", folder}, step...)}).WantSuccess(t)
	}
	for _, device := range harness.CPUDevices {
		if result := harness.Exec(t, harness.Command{Argv: []string{program}, Env: []string{"FERRY_DEVICE=" + device}}).WantOK(t); result.Stderr != "" {
			t.Errorf("want silence: %s", result)
		}
	}
}

func TestMessagesUseTheProgramsNames(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "pi")
	harness.Ferry(t, harness.Command{Argv: []string{"fortran", "-g", harness.Path("examples/pi/pi.f90"), "-o", program}}).WantSuccess(t)
	harness.Exec(t, harness.Command{Argv: []string{program}, Env: []string{"LIBOMPTARGET_INFO=-1"}}).WantOK(t).WantStderr(t, "from(on_host)")
}
