package instrument

import "ferry/internal/check/x86"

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

// horizon is how many instructions ahead a question looks before it gives the cautious answer.
const horizon = 48

// needsFlags reports whether the flags may matter at the start of a step.
func (p *program) needsFlags(i int) bool {
	for range horizon {
		s := &p.steps[i]
		next := s.end()
		switch flow := s.Flow(); {
		case s.ReadsFlags():
			return true
		case s.EndsFlags():
			return false
		case flow == x86.Jump:
			next = s.destination()
		case flow != x86.Next:
			return true
		}
		var decoded bool
		if i, decoded = p.index(next); !decoded {
			return true
		}
	}
	return true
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
