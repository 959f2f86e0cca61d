package offload

import (
	"testing"
	"time"

	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// zeroCopyLaunches returns how many of count launches a payoff places in host memory.
func zeroCopyLaunches(p *payoff, count int, w workload, copying, inPlace time.Duration) (launches int) {
	for range count {
		timed, onHost := p.begin(w)
		took := copying
		if onHost {
			took, launches = inPlace, launches+1
		}
		if timed {
			p.learn(took, evidence{samples, shortKernel})
		}
	}
	return launches
}

func TestZeroCopyKeepsOnlyWhatPays(t *testing.T) {
	const us, launches = time.Microsecond, 100_000
	if got := zeroCopyLaunches(&payoff{}, launches, workload{}, 20*us, 14*us); got != launches-samples {
		t.Errorf("a kernel that gains ran on host memory %d times, want all but its samples", got)
	}
	if got := zeroCopyLaunches(&payoff{}, launches, workload{}, 20*us, 900*us); got == 0 || got > 8 {
		t.Errorf("a kernel that loses ran on host memory %d times, want a few tries", got)
	}
	if got := zeroCopyLaunches(&payoff{}, launches, workload{}, 2*shortKernel, us); got != 0 {
		t.Errorf("a long kernel ran on host memory %d times, want no try", got)
	}
}

func TestZeroCopyOutlastsAColdLaunch(t *testing.T) {
	const us = time.Microsecond
	var p payoff
	zeroCopyLaunches(&p, samples, workload{}, 20*us, 14*us)
	zeroCopyLaunches(&p, 1, workload{}, 20*us, 80*us)
	if got := zeroCopyLaunches(&p, 1000, workload{}, 20*us, 14*us); got != 1000 {
		t.Errorf("after one slow launch, %d of 1000 ran on host memory", got)
	}
	if got := zeroCopyLaunches(&p, 1000, workload{}, 20*us, 60*us); got > 100 {
		t.Errorf("%d slow launches ran on host memory, which is more than its gains pay for", got)
	}
}

func TestMakingAGraphDoesNotEndZeroCopy(t *testing.T) {
	for _, invested := range []bool{true, false} {
		p := payoff{onHost: true, copying: 20 * time.Microsecond}
		slow := trial{payoff: &p, began: spin.Now() - time.Second}
		if slow.end(&device.Launch{Invested: invested}); p.onHost != invested {
			t.Errorf("after a slow launch with Invested %v, onHost is %v", invested, p.onHost)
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
		var p payoff
		needed := evidenceFor(c.mapped, c.reduced)
		for range needed.samples {
			p.learn(c.copying, needed)
		}
		if _, onHost := p.begin(workload{}); onHost != c.tried {
			t.Errorf("%+v: tried is %v", c, onHost)
		}
	}
}

func TestZeroCopyDoesNotTrustEvidenceAboutLessWork(t *testing.T) {
	var p payoff
	zeroCopyLaunches(&p, 2*samples, workload{100, 1, 10}, 20*time.Microsecond, 14*time.Microsecond)
	if _, onHost := p.begin(workload{150, 1, 10}); !onHost {
		t.Error("a little more work ended the payoff")
	}
	if _, onHost := p.begin(workload{100, 1, 1000}); onHost {
		t.Error("a far larger scalar argument ran on host memory")
	}
}
