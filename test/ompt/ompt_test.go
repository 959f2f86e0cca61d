package ompt_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/test/harness"
	"ferry/test/standin"
)

func toolEnv(t *testing.T, words string) []string {
	t.Helper()
	tool := harness.Compile(t, harness.Build{Source: "testdata/tool.c", Target: harness.Host, Shared: true})
	return []string{"OMP_TOOL_LIBRARIES=" + tool, "TOOL=" + words}
}

// linesOf returns the lines of a run's output that have a prefix, without it.
func linesOf(result harness.Result, prefix string) (lines []string) {
	for line := range strings.Lines(result.Stdout) {
		if rest, has := strings.CutPrefix(line, prefix); has {
			lines = append(lines, strings.TrimSpace(rest))
		}
	}
	return lines
}

func wantLines(t *testing.T, want string, got []string) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(want), "\n"), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

type runner func(t *testing.T, source, words string) harness.Result

// onEachDevice also uses the cuda back end over the stand-in driver, whose queues are asynchronous.
func onEachDevice(t *testing.T, test func(*testing.T, runner)) {
	for _, device := range harness.Devices() {
		t.Run(device, func(t *testing.T) {
			test(t, func(t *testing.T, source, words string) harness.Result {
				program := harness.Compile(t, harness.Build{Source: source, Target: harness.TargetOf(device)})
				return harness.Run(t, device, harness.Command{Argv: []string{program}, Env: toolEnv(t, words)}).WantSuccess(t).WantStdout(t, "ok\n")
			})
		})
	}
	if !slices.Contains(harness.Devices(), "cpu") {
		return
	}
	t.Run("standin", func(t *testing.T) {
		test(t, func(t *testing.T, source, words string) harness.Result {
			program := standin.Disguise(t, harness.Compile(t, harness.Build{Source: source}), 90)
			return standin.Driver{}.Run(t, harness.Command{Argv: []string{program}, Env: toolEnv(t, words)}).WantSuccess(t).WantStdout(t, "ok\n")
		})
	})
}

const sequence = `construct enter begin 0 program
data alloc 400 1>0
data alloc 1200 1>0
data to 400 1>0
construct enter end 0 program
construct target begin 0 program
data alloc 800 1>0
data to 800 1>0
submit 2
data from 800 0>1
data delete 800 0>-1
construct target end 0 program
construct update begin 0 program
data from 1200 0>1
construct update end 0 program
construct exit begin 0 program
data delete 400 0>-1
data delete 1200 0>-1
construct exit end 0 program
construct target-nowait begin 0 program
data alloc 400 1>0
data to 400 1>0
submit 1
data from 400 0>1
data delete 400 0>-1
construct target-nowait end 0 program
data alloc 400 1>0
data alloc 800 1>0
data to 400 1>0
data from 400 0>0
data from 400 0>1
data associate 400 1>0
data disassociate 400 1>0
data delete 400 0>-1
data delete 800 0>-1
`

func TestCallbacksAndTraceFollowEachConstructAndRoutine(t *testing.T) {
	onEachDevice(t, func(t *testing.T, run runner) {
		for _, form := range []string{"plain", "emi", "plain emi"} {
			result := run(t, "testdata/constructs.c", form+" trace")
			wantLines(t, "initialize 0\nload 0\n"+sequence+"finalize 0\nend", linesOf(result, "ompt: "))
			wantLines(t, sequence, linesOf(result, "record: "))
		}
	})
}

// common takes out the differences that docs/profiling.md lists.
func common(lines []string, host int) []string {
	text := strings.Join(lines, "\n")
	text = strings.NewReplacer(fmt.Sprint(" ", host, ">"), " host>", fmt.Sprint(">", host), ">host", "-nowait", "").Replace(text)
	text = regexp.MustCompile(`(delete|disassociate) \d+`).ReplaceAllString(text, "$1")
	text = regexp.MustCompile(`\n(initialize|finalize) [1-9]`).ReplaceAllString(text, "")
	text = strings.ReplaceAll(text, "data from 400 0>host\ndata to 400 host>0", "data from 400 0>0")
	lines = strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if strings.HasPrefix(lines[i], "data alloc") && strings.HasPrefix(lines[i-1], "data to") {
			lines[i-1], lines[i] = lines[i], lines[i-1]
		}
	}
	return lines
}

func TestCallbacksMatchLLVMs(t *testing.T) {
	if !slices.Contains(harness.Devices(), "cpu") {
		t.Skip("the comparison runs on LLVM's x86-64 device")
	}
	const llvmDevices = 4
	for _, clang := range harness.X86.Clangs() {
		if !harness.FindLLVM(t, clang).HasRuntime() {
			continue
		}
		program := harness.Compile(t, harness.Build{Source: "testdata/constructs.c", Clang: clang})
		// LLVM's runtime connects to a tool only if it can open libomp.so by that name.
		libraries := "LD_LIBRARY_PATH=" + harness.FindLLVM(t, clang).Lib() + ":" + harness.FindLLVM(t, 19).Lib()
		for _, form := range []string{"plain", "emi"} {
			peer := harness.Exec(t, harness.Command{Argv: []string{program}, Env: append(toolEnv(t, form+" peer"), libraries)}).WantSuccess(t)
			own := harness.Run(t, "cpu", harness.Command{Argv: []string{program}, Env: toolEnv(t, form)}).WantSuccess(t)
			if diff := cmp.Diff(common(linesOf(peer, "ompt: "), llvmDevices), common(linesOf(own, "ompt: "), 1)); diff != "" {
				t.Errorf("%s callbacks (-LLVM %d +Ferry):\n%s", form, clang, diff)
			}
		}
	}
}

func TestCallbacksThatLibompRefusesAreNeverCalled(t *testing.T) {
	onEachDevice(t, func(t *testing.T, run runner) {
		for _, form := range []string{"plain", "emi"} {
			if calls := linesOf(run(t, "testdata/constructs.c", form), "ompt: called after "); len(calls) > 0 {
				t.Errorf("%d calls of a callback that was answered ompt_set_never", len(calls))
			}
		}
	})
}

func TestToolControlsWhatIsTraced(t *testing.T) {
	first := func(n int) string { return strings.Join(strings.Split(sequence, "\n")[:n], "\n") }
	onEachDevice(t, func(t *testing.T, run runner) {
		for words, want := range map[string]string{"kernels": "submit 2\nsubmit 1", "plain pause": first(5), "stingy": first(3)} {
			wantLines(t, want, linesOf(run(t, "testdata/constructs.c", "trace "+words), "record: "))
		}
	})
}

func TestTraceKeepsEveryThreadsKernelsOnTheHostsClock(t *testing.T) {
	onEachDevice(t, func(t *testing.T, run runner) {
		for _, words := range []string{"trace", "trace emi"} { // without callbacks, nowait tasks stay asynchronous
			result := run(t, "testdata/threads.c", words)
			times := linesOf(result, "time: ")
			if len(times) != 202 {
				t.Fatalf("%s: %d kernel records, want 202", words, len(times))
			}
			var before, after, start, end float64
			if _, err := fmt.Sscan(linesOf(result, "around: ")[0]+" "+times[1], &before, &after, &start, &end); err != nil {
				t.Fatal(err)
			}
			const slack = 0.005 // for a thread that loses its processor while the clocks are compared
			if start < before-slack || end > after+slack || end-start < 0.005 {
				t.Errorf("%s: a kernel of ten million steps ran from %f to %f, in a call from %f to %f", words, start, end, before, after)
			}
		}
	})
}

func TestDeviceIsIntroducedAgainAfterItsLastLibraryHasGone(t *testing.T) {
	if !slices.Contains(harness.Devices(), "cpu") {
		t.Skip("it needs the cpu device")
	}
	library := harness.Compile(t, harness.Build{Source: "testdata/library.c", Shared: true})
	program := harness.Compile(t, harness.Build{Source: "testdata/reload.c", Target: harness.Host})
	result := harness.Run(t, "cpu", harness.Command{Argv: []string{program, library}, Env: toolEnv(t, "")}).WantSuccess(t).WantStdout(t, "ok\n")
	wantLines(t, strings.Repeat("initialize 0\nload 0\nfinalize 0\n", 2)+"end", linesOf(result, "ompt: "))
	wantLines(t, "sees the tool\nend", linesOf(result, "client: "))
}
