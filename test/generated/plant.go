package generated

import (
	"math/rand/v2"
	"slices"
)

// Mistake is a kind of fault that can be planted in a valid case.
type Mistake int

const (
	noMistake Mistake = iota
	droppedUpdate
	droppedWait // a directive, or the clauses that put one after deferred work
	droppedPrivate
	droppedReduction
	shortSection // by one element
	mistakes     = iota - 1
)

func (m Mistake) String() string {
	return [...]string{"none", "dropped update", "dropped wait", "dropped private", "dropped reduction", "short section"}[m]
}

// isRace reports whether the damage depends on how a kernel's threads interleave.
func (m Mistake) isRace() bool { return m == droppedPrivate || m == droppedReduction }

// Fault is a mistake, made at one of a case's chances to make it. They count from zero, as the case is written.
type Fault struct {
	Mistake Mistake
	Chance  int
}

// Plant returns the nth case of a program in which each has one fault. The mistakes take turns.
func Plant(flavor Flavor, seed, n int) *Case {
	const mostCases = 1 << 16 // so that no two cases share a draw
	mistake := Mistake(1 + n%mistakes)
	for draw := n; ; draw += mostCases {
		c := Draw(flavor, seed, draw)
		c.Fault = Fault{mistake, -1}
		w := newWriter(flavor, c, n)
		if w.allSteps(); w.chances > 0 {
			c.Fault.Chance = rand.New(rand.NewPCG(uint64(draw), uint64(seed))).IntN(w.chances)
			return c
		}
	}
}

// errs counts a chance to make a mistake, and reports whether to take it.
func (w *writer) errs(m Mistake) bool {
	if m != w.Fault.Mistake {
		return false
	}
	w.chances++
	return w.chances-1 == w.Fault.Chance
}

// named returns v as one clause, or a pair of them, is to name it.
func (w *writer) named(v *variable) *variable {
	if !v.Section || w.Length == 0 || w.OpenACC && v.Path == byMember || !w.errs(shortSection) {
		return v
	}
	short := *v
	short.isShort = true
	return &short
}

// withRace returns the region as it is to be written. A race gets a statement that lingers in its first
// iteration, so that other threads come between its steps and the damage shows.
func (w *writer) withRace(r *Region) *Region {
	if w.form(r).sequential {
		return r
	}
	written := *r
	written.Statements = slices.Clone(r.Statements)
	for i := range written.Statements {
		switch s := &written.Statements[i]; {
		case s.Atomic || s.Route == throughHostLambda:
		case w.Variables[s.Target.Variable].Role == accumulator && w.errs(droppedReduction):
			s.Route, s.Longhand = unreduced, true
		case w.errs(droppedPrivate):
			s.Route = throughSharedTemporary
		}
	}
	return &written
}

// sharesAnArray chooses the shape of the temporary for a statement on v. A scalar is often private with no clause.
func (v *variable) sharesAnArray() bool { return v.Value%2 == 0 }

func hasFault(cases []*Case) bool {
	return slices.ContainsFunc(cases, func(c *Case) bool { return c.Fault.Mistake != noMistake })
}
