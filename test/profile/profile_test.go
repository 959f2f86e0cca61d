package profile_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/test/harness"
	"ferry/test/standin"
)

const patterns = "testdata/patterns.c"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// at returns the place of the line of patterns.c that ends with a comment.
func at(comment string) string {
	before, _, _ := strings.Cut(string(must(os.ReadFile(patterns))), "// "+comment+"\n")
	return fmt.Sprint("patterns.c:", strings.Count(before, "\n")+1)
}

func needCPU(t *testing.T) {
	t.Helper()
	if !slices.Contains(harness.Devices(), "cpu") {
		t.Skip("it needs the cpu device")
	}
}

// subject is patterns.c, built for one device.
type subject struct {
	device, program string
	env             []string
}

func onCPU(t *testing.T, flags ...string) subject {
	t.Helper()
	needCPU(t)
	return subject{device: "cpu", program: harness.Compile(t, harness.Build{Source: patterns, Flags: flags})}
}

func onStandin(t *testing.T) subject {
	t.Helper()
	return subject{"cuda", standin.Disguise(t, onCPU(t).program, 90), standin.Driver{}.Env(t)}
}

func onEachDevice(t *testing.T, test func(*testing.T, subject)) {
	for _, device := range harness.Devices() {
		target := harness.TargetOf(device)
		for _, clang := range target.Clangs() {
			t.Run(fmt.Sprint(device, "-clang", clang), func(t *testing.T) {
				test(t, subject{device: device, program: harness.Compile(t, harness.Build{Source: patterns, Target: target, Clang: clang})})
			})
		}
	}
	t.Run("standin", func(t *testing.T) { test(t, onStandin(t)) })
}

// profile runs one pattern, and returns the profile's folder.
func (s subject) profile(t *testing.T, pattern string, flags ...string) (harness.Result, string) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "the café's profile")
	argv := slices.Concat([]string{"profile", "--device", s.device, "-o", folder}, flags, []string{"--", s.program, pattern})
	return harness.Ferry(t, harness.Command{Argv: argv, Env: append(s.env, "OMP_TARGET_OFFLOAD=mandatory")}), folder
}

var findingLine = regexp.MustCompile(`(?m)^([a-z]+-[a-z]+): (.+) at \S*?([^/ ]+:\d+) .* (once|[\d,]+ times)\n  estimated saving: \d.*\n  fix: .+`)

func wantFindings(t *testing.T, result harness.Result, want ...string) {
	t.Helper()
	var got []string
	for _, match := range findingLine.FindAllStringSubmatch(result.WantOK(t).Stderr, -1) {
		got = append(got, strings.Join(match[1:], " "))
	}
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		t.Errorf("findings (-want +got):\n%s\n%s", diff, result)
	}
}

func wantRow(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile(`(?m)^` + strings.ReplaceAll(pattern, " ", " +")).MatchString(text) {
		t.Errorf("no row matches %q:\n%s", pattern, text)
	}
}

type traceEvent struct {
	Ph, Name, Cat string
	Pid, Tid      int
	Ts, Dur       float64
	Args          struct {
		Name, Line, Function string
		Bytes                int
		Estimated            bool
	}
}

// readTrace also checks that each span is on a named track, and overlaps no other there.
func readTrace(t *testing.T, path string) (events []traceEvent) {
	t.Helper()
	var trace struct{ TraceEvents []traceEvent }
	if err := json.Unmarshal(must(os.ReadFile(path)), &trace); err != nil {
		t.Fatal(err)
	}
	free := map[int]float64{}
	for _, e := range trace.TraceEvents {
		switch from, named := free[e.Tid]; {
		case e.Name == "thread_name":
			free[e.Tid] = 0
		case e.Ph != "X":
		case !named || e.Ts < from-0.002 || e.Dur < 0:
			t.Fatalf("%+v is on no track, or its track is busy until %v", e, from)
		default:
			free[e.Tid] = e.Ts + e.Dur
		}
	}
	return trace.TraceEvents
}

func only(events []traceEvent, wanted func(traceEvent) bool) []traceEvent {
	return slices.DeleteFunc(slices.Clone(events), func(e traceEvent) bool { return !wanted(e) })
}

func wantSpans(t *testing.T, events []traceEvent, category string, want int) []traceEvent {
	t.Helper()
	spans := only(events, func(e traceEvent) bool { return e.Cat == category })
	if len(spans) != want {
		t.Fatalf("%d %s spans, want %d", len(spans), category, want)
	}
	return spans
}

func TestEachPatternGetsItsFindingsAndNoOthers(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s subject) {
		for pattern, want := range map[string][]string{
			"same": {"duplicate-transfer in[0:N] " + at("same") + " 49 times", "repeated-allocation in[0:N] " + at("same") + " 49 times"},
			"bounce": {
				"duplicate-transfer in[0:N] " + at("bounce") + " 49 times",
				"round-trip in[0:N] " + at("bounce") + " 50 times", "round-trip out[0:N] " + at("bounce") + " 49 times",
				"repeated-allocation in[0:N] " + at("bounce") + " 49 times", "repeated-allocation out[0:N] " + at("bounce") + " 49 times",
			},
			"unread":  {"unused-transfer out[0:N] " + at("unread") + " once", "unused-transfer in[0:N / 2] " + at("overwritten") + " once"},
			"thrifty": nil,
			"deep":    nil,
			"routines": {
				"duplicate-transfer unnamed data " + at("memcpy") + " 49 times", "repeated-allocation unnamed data " + at("alloc") + " 49 times",
			},
		} {
			result, _ := s.profile(t, pattern)
			wantFindings(t, result, want...)
		}
	})
}

func TestTableAndTraceCountEveryCallAndByte(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s subject) {
		result, folder := s.profile(t, "same", "--time-all")
		times := strings.Repeat(`[\d.]+ .s `, 2)
		if s.device != "cpu" && s.device != "isolated" {
			times += `[\d.]+ .s ` // a GPU has launches too
		}
		wantRow(t, result.WantOK(t).Stderr, at("same")+` target 50 `+times+`1.56 MiB 400 B \d`)
		events := readTrace(t, filepath.Join(folder, "trace.json"))
		calls := wantSpans(t, events, "call", 50)
		for i, kernel := range wantSpans(t, events, "kernel", 50) {
			if call := calls[i]; kernel.Dur <= 0 || kernel.Args.Estimated || kernel.Ts < call.Ts || kernel.Ts+kernel.Dur > call.Ts+call.Dur+0.002 {
				t.Fatalf("%+v is not measured, or not within %+v", kernel, call)
			}
		}
		if send := wantSpans(t, events, "send", 50)[0]; send.Args.Bytes != 4096*8+8 {
			t.Errorf("%+v has the wrong size", send)
		}
		if memory := only(events, func(e traceEvent) bool { return e.Ph == "C" }); memory[1].Args.Bytes != 4096*8+8 || memory[len(memory)-1].Args.Bytes != 0 {
			t.Errorf("device memory goes %+v", memory)
		}
	})
}

func TestEachThreadHasATrackForItsTasks(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s subject) {
		result, folder := s.profile(t, "tasks")
		wantRow(t, result.WantOK(t).Stderr, at("tasks")+" target 300 ")
		events := readTrace(t, filepath.Join(folder, "trace.json"))
		wantSpans(t, events, "kernel", 300)
		for _, prefix := range []string{"host thread ", "device 0 queue "} {
			if len(only(events, func(e traceEvent) bool { return strings.HasPrefix(e.Args.Name, prefix) })) == 0 {
				t.Errorf("no track is a %s", prefix)
			}
		}
	})
}

func TestShortKernelsAreTimedBySampleUnlessAsked(t *testing.T) {
	program := onStandin(t).program
	for timeAll, within := range map[string][2]int{"false": {8, 999}, "true": {1000, 1000}} {
		env := []string{"FERRY_PROFILE=" + t.TempDir(), "FERRY_PROFILE_TIME_ALL=" + timeAll}
		result, calls := standin.Driver{}.Trace(t, harness.Command{Argv: []string{program, "several"}, Env: env})
		result.WantOK(t)
		calls = calls[slices.IndexFunc(calls, func(call standin.Call) bool { return call.Name == "cuLaunchKernel" }):] // empty pairs come first
		if timed := len(calls.Named("cuEventElapsedTime")); timed < within[0] || timed > within[1] {
			t.Errorf("with FERRY_PROFILE_TIME_ALL=%s, %d of 1000 kernels were timed", timeAll, timed)
		}
	}
	result, _ := onStandin(t).profile(t, "several")
	wantRow(t, result.WantStderr(t, "of 1,000 kernels and copies").Stderr, at("many")+` target 1,000 ~\d`)
}

func TestKernelTimesAgreeWithCUDAEvents(t *testing.T) {
	if !slices.Contains(harness.Devices(), "cuda") {
		t.Skip("it needs an NVIDIA GPU")
	}
	program := harness.Compile(t, harness.Build{Source: "testdata/cuda_events.c", Target: harness.SM90, Flags: []string{"-Wno-deprecated-non-prototype"}})
	measured := harness.Run(t, "cuda", harness.Command{Argv: []string{program}}).WantSuccess(t)
	_, folder := subject{device: "cuda", program: program}.profile(t, "")
	kernels := wantSpans(t, readTrace(t, filepath.Join(folder, "trace.json")), "kernel", 4*41)
	for report := range strings.Lines(measured.Stdout) {
		var line string
		var want float64
		must(fmt.Sscan(report, &line, &want))
		var times []float64
		for _, e := range only(kernels, func(e traceEvent) bool { return strings.HasSuffix(e.Args.Line, ":"+line) }) {
			times = append(times, e.Dur)
		}
		if slices.Sort(times); times[len(times)/2] < 0.95*want || times[len(times)/2] > 1.05*want {
			t.Errorf("line %s: the timeline says %v us, and CUDA events %v", line, times[len(times)/2], want)
		}
	}
}

func TestNoHashFindsOnlyWhatNeedsNoContents(t *testing.T) {
	result, _ := onCPU(t).profile(t, "same", "--no-hash")
	wantFindings(t, result.WantStderr(t, "transfers were not hashed"), "repeated-allocation in[0:N] "+at("same")+" 49 times")
}

func TestProgramWithoutDebugInformationStillGetsItsLines(t *testing.T) {
	result, _ := onCPU(t, "-g0").profile(t, "same")
	place := "same, line " + strings.TrimPrefix(at("same"), "patterns.c:")
	wantRow(t, result.WantStderr(t, "duplicate-transfer: unnamed data at "+place, "build with -g").Stderr, place+" target 50 ")
}

func TestEachInstantiationOfATemplateHasItsOwnRow(t *testing.T) {
	needCPU(t)
	for debug, place := range map[string]string{"-g": " at templates.cpp:7", "-g0": ", line 7"} {
		program := harness.Compile(t, harness.Build{Source: "testdata/templates.cpp", Flags: []string{debug}})
		result, folder := subject{device: "cpu", program: program}.profile(t, "")
		kernels := wantSpans(t, readTrace(t, filepath.Join(folder, "trace.json")), "kernel", 8)
		for function, calls := range map[string]int{"total<char>": 3, "total<double>": 5} {
			wantRow(t, result.WantOK(t).Stderr, fmt.Sprint(function, place, " target ", calls, " "))
			wantRow(t, result.Stderr, "duplicate-transfer: .*"+function)
			if own := only(kernels, func(e traceEvent) bool { return e.Args.Function == function }); len(own) != calls {
				t.Errorf("%d kernels of the trace are in %s, want %d", len(own), function, calls)
			}
		}
	}
}
