package reports

import (
	"os"
	"strings"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

func TestMistakesOnTheHost(t *testing.T) {
	play(t, "host.c", []scenario{
		{
			name: "touch_allocation", devices: withOwnMemory,
			texts: []string{"device-pointer: host code at {touch_allocation} wrote", "8 bytes into the 4096 bytes", "omp_target_alloc at {touch_made}"},
		},
		{name: "touch_mapping", devices: withOwnMemory, texts: []string{"device-pointer: host code at {touch_mapping}", "libc.so.6, read", "text[0:100], mapped at {touch_mapped}"}},
		{name: "overlap", texts: []string{"overlap: the target construct at {overlap}", "samples[0:200] is 800 bytes", "samples[0:100], mapped at {overlap_first}, is 400 bytes"}},
		{name: "absent", texts: []string{"not-present: the update at {absent} needs totals", "40 bytes"}},
		{name: "partly_present", texts: []string{"not-present", "{partly_present}", "only a part", "totals[0:4], mapped at {partly_first}, is 16 bytes"}},
		{name: "negative_length", texts: []string{"bad-size", "{negative_length}", "values[0:length] a size of -12 bytes"}},
		{name: "too_large", texts: []string{
			"out-of-memory", "{too_large} needs 4.0 TiB for huge",
			"4.0 MiB: memory from omp_target_alloc at {too_large_allocated} (4 times)\n    3.0 MiB: large[0:3 << 20], mapped at {too_large_first}\n    1000 bytes: small",
		}},
		{name: "free_twice", texts: []string{"bad-free: the call at {free_twice}", "freed already"}},
		{name: "free_inside", texts: []string{"bad-free", "16 bytes into the 64 bytes of memory from omp_target_alloc at {free_inside_made}"}},
		{name: "free_mapping", texts: []string{"bad-free", "copy of field, mapped at {free_mapping_made}"}},
		{name: "no_such_device", texts: []string{"bad-device", "{no_such_device} names device 77"}},
		{name: "null_section", texts: []string{"bad-address", "{null_section} copies missing", "its pointer is null"}},
		{name: "short_null_section", texts: []string{"bad-address", "{null_section} copies missing", "its pointer is null"}},
		{name: "inner_null_section", texts: []string{"bad-address", "{null_section} copies missing", "its pointer is null"}},
		{name: "null_result", texts: []string{"bad-address", "{null_result} in null_result copies missing", "its pointer is null"}},
		{name: "record", texts: []string{"unsupported", "record and replay is not supported", "ferry record"}},
		{name: "short_copy", texts: []string{"bad-address", "{past_the_end} copies bytes[0:length]", "the host has no memory at"}},
		{name: "long_copy", texts: []string{"bad-address", "{past_the_end} copies bytes[0:length]", "the host has no memory at"}},
		{name: "read_only", texts: []string{"bad-address", "{read_only}", "read-only"}},
		{name: "broken_call", texts: []string{"error: internal:", "in ferry/internal/front/llvm/entry.ferryTarget", "bug in Ferry"}, never: []string{"goroutine"}},
		{name: "swapped_copy", devices: []string{"isolated"}, texts: []string{"bad-address: the call at {swapped_copy}", "which device"}},
		{name: "copy_from_nowhere", texts: []string{"bad-address: the call at {copy_from_nowhere}", "0x1000"}},
		{name: "crowd", texts: []string{"not-present", "{absent}"}},
		{name: "while_reading", texts: []string{"not-present"}},
	})
}

// A GPU's copies go through pinned buffers, the large ones on the runtime's own threads.
func TestABadHostAddressInAStagedCopy(t *testing.T) {
	t.Parallel()
	program := onStandIn(t, "host.c")
	for _, name := range []string{"short_copy", "long_copy", "read_only", "null_section", "short_null_section", "null_result"} {
		wantReport(t, standin.Driver{}.Run(t, command(program, name)), "bad-address", "is not all valid host memory")
	}
}

// The profiler reads a section before the copy does, a large one on several threads.
func TestABadHostAddressUnderTheProfiler(t *testing.T) {
	t.Parallel()
	needCPU(t)
	program := compile(t, "host.c")
	for _, name := range []string{"short_copy", "long_copy", "null_section"} {
		profiled := harness.Command{Argv: []string{harness.Tree().Command(), "profile", "--device", "cpu", "-o", t.TempDir(), program, name}}
		harness.Exec(t, profiled).WantFailure(t, "bad-address", "is not all valid host memory")
	}
}

func TestHangs(t *testing.T) {
	env := []string{"FERRY_TIMEOUT=1s"}
	play(t, "host.c", []scenario{
		{name: "endless", env: env, texts: []string{"timeout: the kernel at {endless} in endless", "after 1s", "thread 0: waiting", "ready: 4 bytes"}},
		{name: "endless_and_waiting", env: env, texts: []string{"timeout: the kernel at {endless}", "thread"}},
		{name: "endless_deferred", env: env, texts: []string{"timeout: the kernel at {endless_deferred}"}},
	})
}

func TestWorkThatGetsOnIsNoHang(t *testing.T) {
	t.Parallel()
	onEachDevice(t, "host.c", func(t *testing.T, device, program string) {
		wantAbsent(t, harness.Run(t, device, command(program, "busy", "FERRY_TIMEOUT=1")).WantSuccess(t), "ferry:")
	})
	t.Run("with queues", func(t *testing.T) {
		t.Parallel()
		wantAbsent(t, standin.Driver{}.Run(t, command(onStandIn(t, "host.c"), "busy", "FERRY_TIMEOUT=1")).WantSuccess(t), "ferry:")
	})
}

func TestWithoutATimeoutASlowKernelGetsOneWarning(t *testing.T) {
	t.Parallel()
	onEachDevice(t, "host.c", func(t *testing.T, device, program string) {
		result := harness.Run(t, device, command(program, "slow", "FERRY_WARN_AFTER=100 ms")).WantSuccess(t).WantStdout(t, "after")
		if result.WantStderr(t, resolve(t, "host.c", []string{"warning: timeout: the kernel at {slow}"})...); strings.Count(result.Stderr, "ferry:") != 1 {
			t.Errorf("want one warning: %s", result)
		}
	})
}

func TestABadTimeoutIsRefused(t *testing.T) {
	t.Parallel()
	needCPU(t)
	harness.Run(t, "cpu", command(compile(t, "host.c"), "slow", "FERRY_TIMEOUT=soon")).WantFailure(t, `setting: FERRY_TIMEOUT="soon"`, "30s")
}

func TestAReportNamesTheRankAndTheHost(t *testing.T) {
	t.Parallel()
	needCPU(t)
	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	wantReport(t, harness.Run(t, "cpu", command(compile(t, "host.c"), "absent", "PMI_RANK=3")), "in rank 3 on "+host)
}
