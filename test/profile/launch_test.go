package profile_test

import (
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/internal/tools/profile"
	"ferry/test/harness"
	"ferry/test/standin"
)

const looseTimes = "the kernels' times include their launches"

// onGPUImage has real kernels' attributes, and kernels that do nothing.
func onGPUImage(t *testing.T, driver standin.Driver, env ...string) subject {
	t.Helper()
	return subject{"cuda", harness.Compile(t, harness.Build{Source: patterns, Target: harness.SM90}), append(driver.Env(t), env...)}
}

func TestSlowLaunchIsNotKernelTime(t *testing.T) {
	const launch = 2 * time.Millisecond
	for _, old := range []bool{false, true} {
		s := onGPUImage(t, standin.Driver{Eager: true, Old: old}, "STANDIN_LAUNCH_MICROSECONDS=2000")
		result, folder := s.profile(t, "same")
		var times []time.Duration
		for _, kernel := range wantSpans(t, readTrace(t, filepath.Join(folder, "trace.json")), "kernel", 50) {
			times = append(times, time.Duration(kernel.Dur*float64(time.Microsecond)))
		}
		slices.Sort(times)
		// An old driver cannot hold a stream back, and then the profile must say so.
		if isLong, told := times[25] > launch/2, strings.Contains(result.WantOK(t).Stderr, looseTimes); isLong != old || told != old {
			t.Errorf("old driver %v: the median kernel took %v: %s", old, times[25], result)
		}
		if total := must(profile.Load(folder)).Total(); !old && total.Launch < 50*launch/2 {
			t.Errorf("50 launches of %v took %v: %s", launch, total.Launch, result)
		}
	}
}

func TestLaunchThatWaitsForItsStreamDoesNotHang(t *testing.T) {
	result, _ := onGPUImage(t, standin.Driver{}, "CUDA_LAUNCH_BLOCKING=1").profile(t, "several", "--time-all")
	wantRow(t, result.WantOK(t).WantStderr(t, looseTimes).Stderr, "total 1,000 ")
}

func TestTableAndPageShowLaunchesGridsRegistersAndTheStart(t *testing.T) {
	result, folder := onGPUImage(t, standin.Driver{}).profile(t, "gridded")
	wantRow(t, result.WantOK(t).Stderr, "line construct calls kernels launch copies ")
	wantRow(t, result.Stderr, "kernel mean teams threads registers\n"+at("gridded")+` [\d.]+ .s 2 to 6 64 40$`)
	wantRow(t, result.Stderr, `note: device start took \d.*: [\d.]+ .?s to find devices, [\d.]+ .?s to open device 0, [\d.]+ .?s to load its code`)
	page := html.UnescapeString(string(must(os.ReadFile(filepath.Join(folder, "report.html")))))
	for _, want := range []string{">launch<", ">registers<", ">2 to 6<", ">40<", "device start took"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestRunningAheadIsOfferedOnlyWhereItWouldHappen(t *testing.T) {
	for _, c := range []struct {
		pattern string
		driver  standin.Driver
		left    bool
	}{
		{"several", standin.Driver{}, true},
		{"same", standin.Driver{}, false},
		{"lending", standin.Driver{}, false},
		{"several", standin.Driver{ReachesHost: true}, false},
	} {
		result, _ := onGPUImage(t, c.driver).profile(t, c.pattern)
		if result.WantOK(t); c.left {
			wantRow(t, result.Stderr, `(needless-wait: .* short kernels .*`+at("many")+`\n estimated saving: |note: running ahead would save about )\d`)
		} else {
			result.WantStderr(t, "running ahead would save nothing")
		}
	}
}
