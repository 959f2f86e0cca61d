package offload

import (
	"time"

	"ferry/internal/core/request"
)

// A short kernel finishes sooner if its few new mappings stay in pinned host memory, and it reaches
// over the bus for them, than if they are copied there and back. A kernel that works on them hard
// is much slower so. So it is tried on evidence, and given up as soon as it stops paying.
const (
	zeroCopyBytes = 32 << 10
	// shortKernel bounds the kernels worth trying, and so what a failed try can cost.
	shortKernel = 100 * time.Microsecond
	// shortReduction takes its place when the mappings are no more than a reduction's variables, which
	// a kernel touches once. Past it, their copies are under a hundredth of the time.
	shortReduction = time.Millisecond
	// samples is how many launches with copies are timed before a try.
	samples = 16
	// reductionSamples takes its place for a reduction's variables, which seldom lose. The first launch is slow.
	reductionSamples = 3
	// A try ends when it has lost a launch's time and allowedLoss, which covers a launch or two that find
	// the host's caches cold. Gains offset later losses, such as a preempted thread, up to mostCredit.
	allowedLoss = 100 * time.Microsecond
	mostCredit  = 2 * time.Millisecond
	longestRest = 1 << 20
	timedOneIn  = 32
)

// payoff is what one thread has learnt about whether that pays for one kernel.
type payoff struct {
	kernel   uint64
	onHost   bool
	sampled  int
	launches int
	rest     int // launches to let pass before sampling again
	penalty  int // the rest after the next failed try
	copying  time.Duration
	credit   time.Duration
	seen     workload
}

// workload is the numbers that may set how much a kernel does: its trip count, its teams and its
// first scalar arguments.
type workload [8]uint32

func (op *operation) workload() (w workload) {
	w[0], w[1] = uint32(min(op.launch.TripCount, 1<<31)), op.launch.Teams[0]
	count := 2
	for i := 0; i < len(op.Plan.Items) && count < len(w); i++ {
		if item := &op.Plan.Items[i]; item.Type.Has(request.Literal) {
			w[count] = uint32(item.Base) // the rest of a short scalar's word is undefined
			count++
		}
	}
	return w
}

// begin says whether to time this launch, and whether its mappings stay on the host.
func (p *payoff) begin(w workload) (timed, onHost bool) {
	if p.rest > 0 {
		p.rest--
		return false, false
	}
	for i, number := range w {
		if p.onHost && number/2 > p.seen[i] {
			p.onHost, p.sampled = false, 0 // the evidence was about less work
		}
	}
	if !p.onHost {
		for i, number := range w {
			p.seen[i] = max(p.seen[i], number)
		}
	}
	return true, p.onHost
}

// evidence is what a try needs: so many timed launches, the fastest of them no longer than this.
type evidence struct {
	samples int
	longest time.Duration
}

// evidenceFor takes the bytes of a kernel's new mappings, and of the variables of its reduction across teams.
func evidenceFor(mapped, reduced uintptr) evidence {
	if mapped <= reduced {
		return evidence{reductionSamples, shortReduction}
	}
	return evidence{samples, shortKernel}
}

// learn takes how long a timed launch took, copies included.
func (p *payoff) learn(took time.Duration, needed evidence) {
	if p.onHost {
		p.credit = min(p.credit+p.copying-took, mostCredit)
		if p.credit == mostCredit {
			p.penalty = 0
		} else if p.credit < -(allowedLoss + p.copying) {
			p.giveUp()
		}
		return
	}
	if p.sampled == 0 || took < p.copying {
		p.copying = took
	}
	if p.sampled++; p.sampled < needed.samples {
		return
	}
	if p.onHost, p.credit = true, 0; p.copying > needed.longest {
		p.giveUp()
	}
}

func (p *payoff) giveUp() {
	*p = payoff{kernel: p.kernel, rest: p.penalty, penalty: min(max(8*p.penalty, 8*samples), longestRest)}
}
