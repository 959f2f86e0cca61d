package offload

import (
	"testing"
	"time"

	"ferry/internal/device"
	"ferry/internal/spin"
)

// nearLaunches returns how many of count launches a habit places near.
func nearLaunches(h *habit, count int, w workload, copying, inPlace time.Duration) (launches int) {
	for range count {
		timed, near := h.begin(w)
		took := copying
		if near {
			took, launches = inPlace, launches+1
		}
		if timed {
			h.learn(took, shortKernel)
		}
	}
	return launches
}

func TestHabitKeepsOnlyWhatPays(t *testing.T) {
	const us, launches = time.Microsecond, 100_000
	if got := nearLaunches(&habit{}, launches, workload{}, 20*us, 14*us); got != launches-samples {
		t.Errorf("a kernel that gains ran near %d times, want all but its samples", got)
	}
	if got := nearLaunches(&habit{}, launches, workload{}, 20*us, 900*us); got == 0 || got > 8 {
		t.Errorf("a kernel that loses ran near %d times, want a few tries", got)
	}
	if got := nearLaunches(&habit{}, launches, workload{}, 2*shortKernel, us); got != 0 {
		t.Errorf("a long kernel ran near %d times, want no try", got)
	}
}

func TestHabitOutlastsAColdLaunch(t *testing.T) {
	const us = time.Microsecond
	var h habit
	nearLaunches(&h, samples, workload{}, 20*us, 14*us)
	nearLaunches(&h, 1, workload{}, 20*us, 80*us)
	if got := nearLaunches(&h, 1000, workload{}, 20*us, 14*us); got != 1000 {
		t.Errorf("after one slow launch, %d of 1000 ran near", got)
	}
	if got := nearLaunches(&h, 1000, workload{}, 20*us, 60*us); got > 100 {
		t.Errorf("%d slow launches ran near, which is more than its gains pay for", got)
	}
}

func TestMakingAGraphDoesNotEndAHabit(t *testing.T) {
	for _, invested := range []bool{true, false} {
		h := habit{near: true, copying: 20 * time.Microsecond}
		slow := trial{habit: &h, began: spin.Now() - time.Second}
		if slow.end(&device.Launch{Invested: invested}); h.near != invested {
			t.Errorf("after a slow launch with Invested %v, near is %v", invested, h.near)
		}
	}
}

func TestOnlyAReductionsOwnVariablesAreTriedInALongerKernel(t *testing.T) {
	for _, c := range []struct {
		mapped, reduced uintptr
		copying         time.Duration
		tried           bool
	}{
		{8, 8, 2 * shortKernel, true},
		{16, 8, 2 * shortKernel, false},
		{8, 0, 2 * shortKernel, false},
		{8, 8, 2 * shortReduction, false},
	} {
		var h habit
		for range samples {
			h.learn(c.copying, longestTry(c.mapped, c.reduced))
		}
		if _, near := h.begin(workload{}); near != c.tried {
			t.Errorf("%+v: tried is %v", c, near)
		}
	}
}

func TestHabitDoesNotTrustEvidenceAboutLessWork(t *testing.T) {
	var h habit
	nearLaunches(&h, 2*samples, workload{100, 1, 10}, 20*time.Microsecond, 14*time.Microsecond)
	if _, near := h.begin(workload{150, 1, 10}); !near {
		t.Error("a little more work ended the habit")
	}
	if _, near := h.begin(workload{100, 1, 1000}); near {
		t.Error("a far larger scalar argument ran near")
	}
}
