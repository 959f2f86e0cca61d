// Package mpi runs programs under real OpenMPI and MPICH launchers, on this host alone.
package mpi

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

type implementation struct {
	name     string // the suffix of Debian's commands
	compiler string // the variable that names its wrapper's compiler
	flags    []string
}

var implementations = []implementation{
	{"openmpi", "OMPI_CC", []string{"--allow-run-as-root", "--oversubscribe", "--host", "localhost:4",
		"--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"}},
	{"mpich", "MPICH_CC", []string{"-hosts", "127.0.0.1", "-launcher", "fork", "-iface", "lo", "-genv", "UCX_TLS", "self,sm"}},
}

// run starts four ranks of ferry with the given arguments.
func (m implementation) run(t *testing.T, env []string, args ...string) harness.Result {
	t.Helper()
	argv := slices.Concat([]string{"mpirun." + m.name}, m.flags, []string{"-n", "4", harness.Tree().Command()}, args)
	return harness.Exec(t, harness.Command{Argv: argv, Env: append(env, "OMP_NUM_THREADS=1"), Dir: t.TempDir()})
}

// halo builds the example with plain clang, so that it links to LLVM's runtime.
func (m implementation) halo(t *testing.T) string {
	t.Helper()
	show := harness.Exec(t, harness.Command{Argv: []string{"mpicc." + m.name, "-show"}}).WantSuccess(t)
	flags := slices.DeleteFunc(strings.Fields(show.Stdout), func(flag string) bool {
		return !slices.Contains([]string{"-I", "-L", "-l"}, flag[:min(2, len(flag))])
	})
	return harness.Compile(t, harness.Build{Source: harness.Path("examples/halo/halo.c"), Flags: append(flags, "-lm")})
}

const allOnDevices = "4 ranks, 4 on a device, 0 wrong cells"

func TestHaloExchangeUnderFerryRun(t *testing.T) {
	for _, m := range implementations {
		for _, device := range harness.CPUDevices {
			t.Run(m.name+"/"+device, func(t *testing.T) {
				m.run(t, nil, "run", "--device", device, "--", m.halo(t)).WantOK(t).WantStdout(t, allOnDevices)
			})
		}
	}
}

func TestMPICompilerWrappersTakeFerryCC(t *testing.T) {
	for _, m := range implementations {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			program := filepath.Join(t.TempDir(), "halo")
			harness.Exec(t, harness.Command{
				Argv: []string{"mpicc." + m.name, "-O2", harness.Path("examples/halo/halo.c"), "-lm", "-o", program},
				Env:  []string{m.compiler + "=ferry-cc", "PATH=" + filepath.Dir(harness.Tree().Command()) + ":" + os.Getenv("PATH")},
			}).WantSuccess(t)
			argv := slices.Concat([]string{"mpirun." + m.name}, m.flags, []string{"-n", "2", program})
			harness.Exec(t, harness.Command{Argv: argv, Env: []string{"OMP_NUM_THREADS=1"}}).WantOK(t).WantStdout(t, "2 ranks, 2 on a device")
		})
	}
}

func TestEachRankGetsOneOfTheVisibleGPUs(t *testing.T) {
	for _, m := range implementations {
		t.Run(m.name, func(t *testing.T) {
			script := `echo "rank $OMPI_COMM_WORLD_RANK$PMI_RANK has $CUDA_VISIBLE_DEVICES."`
			m.run(t, []string{"CUDA_VISIBLE_DEVICES=5,2,7"}, "run", "--gpu-per-rank", "sh", "-c", script).
				WantSuccess(t).WantStdout(t, "rank 0 has 5.", "rank 1 has 2.", "rank 2 has 7.", "rank 3 has 5.")
		})
	}
}

func TestGPUPerRankNeedsALauncher(t *testing.T) {
	harness.Ferry(t, harness.Command{Argv: []string{"run", "--gpu-per-rank", "true"}}).WantFailure(t, "mpirun -n 4 ferry run")
}
