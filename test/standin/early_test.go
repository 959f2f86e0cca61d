package standin_test

import (
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

func early(t *testing.T, what string, env ...string) harness.Command {
	t.Helper()
	return harness.Command{Argv: []string{standin.Disguise(t, compile(t, "early.c", harness.X86), 90), what}, Env: env}
}

func TestTheOnlyGPUStartsBeforeTheFirstConstruct(t *testing.T) {
	result, calls := standin.Driver{}.Trace(t, early(t, "await a context"))
	if result.WantOK(t); len(calls.Named("cuDevicePrimaryCtxRetain")) != 1 {
		t.Errorf("want one context: %v", calls)
	}
}

func TestAGPUThatMayGoUnusedIsNotStarted(t *testing.T) {
	for name, c := range map[string]struct {
		gpus []int
		env  []string
	}{
		"two GPUs":            {gpus: []int{90, 90}},
		"another kind of GPU": {gpus: []int{80}},
		"a rank of Open MPI":  {env: []string{"OMPI_COMM_WORLD_RANK=1", "OMPI_COMM_WORLD_SIZE=2"}},
		"a rank of MPICH":     {env: []string{"PMI_RANK=0", "PMI_SIZE=2"}},
		"no offloading":       {env: []string{"OMP_TARGET_OFFLOAD=DISABLED"}},
		"another device":      {env: []string{"FERRY_DEVICE=cpu"}},
		"the setting":         {env: []string{"FERRY_EARLY_START=off"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, calls := standin.Driver{GPUs: c.gpus}.Trace(t, early(t, "idle", c.env...))
			if result.WantOK(t); len(calls.Named("cuDevicePrimaryCtxRetain")) > 0 {
				t.Errorf("want no context: %v", calls)
			}
		})
	}
}

func TestAProgramMayForkOrExitWhileItsGPUStarts(t *testing.T) {
	for _, what := range []string{"fork", "exit"} {
		c := early(t, what)
		for range 20 {
			wantQuiet(t, standin.Driver{}.Run(t, c).WantOK(t))
		}
	}
}

func TestAFailureOfTheEarlyStartIsReportedOnlyWhereItMatters(t *testing.T) {
	noContext := standin.Driver{Fail: "cuDevicePrimaryCtxRetain"}
	wantQuiet(t, noContext.Run(t, early(t, "idle")).WantOK(t))
	wantReport(t, noContext.Run(t, early(t, "pause")), "cuDevicePrimaryCtxRetain", "early.c:")
	wantReport(t, standin.Driver{Fail: "cuStreamCreate"}.Run(t, early(t, "pause")), "cuStreamCreate", "early.c:")
}
