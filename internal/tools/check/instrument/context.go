package instrument

import "ferry/internal/device/image/x86"

// use is how the slow path judges an access. shadow.h has the same list.
type use uint8

const (
	load       use = iota
	denseLoad      // of a vector whose every element goes into arithmetic
	sparseLoad     // of a vector from which only some elements may be taken
	bitsLoad       // of the word around a bit field that is about to be set
	update
	bitsUpdate
	store
	mayStore
)

// horizon is how many instructions ahead the use of a vector is looked for.
const horizon = 48

// idleFlags reports, for each step, whether the flags are sure not to matter at its start.
func (p *program) idleFlags() []bool {
	idle := make([]bool, len(p.steps))
	for range 2 { // the second pass knows about the targets of backward jumps
		for i := len(p.steps) - 1; i >= 0; i-- {
			switch s := &p.steps[i]; {
			case s.ReadsFlags():
			case s.EndsFlags():
				idle[i] = true
			case s.Flow() == x86.Jump:
				target, decoded := p.index(s.destination())
				idle[i] = decoded && idle[target]
			case s.Flow() == x86.Next:
				idle[i] = p.fallsThrough(i) && idle[i+1]
			}
		}
	}
	return idle
}

// fallsThrough reports whether the next step is the instruction that follows in memory.
func (p *program) fallsThrough(i int) bool {
	return i+1 < len(p.steps) && p.steps[i+1].address == p.steps[i].end()
}

// straight returns the steps from i to the next change of flow, or as many as limit.
func (p *program) straight(i, limit int) []step {
	run := p.steps[i:min(i+limit, len(p.steps))]
	for n := range run {
		if run[n].Flow() != x86.Next {
			return run[:n]
		}
	}
	return run
}

// useOf tells a compiler's loads of more than the program asked for from the program's own.
func (p *program) useOf(i int, access x86.Access) use {
	switch {
	case access.Use == x86.Store:
		return store
	case access.Use == x86.MayStore:
		return mayStore
	case access.Use == x86.Update && p.steps[i].SetsBits():
		return bitsUpdate
	case access.Use == x86.Update:
		return update
	case access.Size >= 16:
		return vectorUse(p.straight(i, horizon))
	case setsBitField(p.straight(i, 8)):
		return bitsLoad
	}
	return load
}

func vectorUse(run []step) use {
	found := load
	for i := range run {
		if run[i].Shuffles() {
			return sparseLoad
		}
		if run[i].Computes() {
			found = denseLoad
		}
	}
	return found
}

// setsBitField reports whether a run loads a word, masks it, and stores it again.
func setsBitField(run []step) bool {
	masked := false
	for i := 1; i < len(run); i++ {
		if masked && run[i].Access().Use == x86.Store && run[i].operand() == run[0].operand() {
			return true
		}
		masked = masked || run[i].SetsBits()
	}
	return false
}

// isRetriedUpdate reports whether a cmpxchg ends the loop that compilers make of an atomic update. A lock's loop
// computes nothing between its tries.
func (p *program) isRetriedUpdate(i int) bool {
	for n := i - 1; n >= max(i-8, 0) && p.steps[n].Flow() == x86.Next; n-- {
		if p.steps[n].Computes() {
			return true
		}
	}
	return false
}
