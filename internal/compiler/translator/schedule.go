package translator

import (
	"fmt"
	"slices"

	"ferry/internal/compiler/openacc"
)

// kernel is code that runs on the device as one target region, or the body of a routine. Package openacc
// schedules its loops, from the facts that this file gives.
type kernel struct {
	openacc.Kernel[*symbol]
	span
	unit       *unit
	construct  *directive // Nil in a routine.
	statements []*statement
	storage    []*variable // The private sections for which the runtime provides memory.
	loops      []*loop
	shared     map[*symbol]bool // The scalars of which all gangs see one copy.
}

func (u *unit) newKernel(text span, construct *directive, statements ...*statement) *kernel {
	k := &kernel{span: text, unit: u, construct: construct, statements: statements, shared: map[*symbol]bool{}}
	if k.Code = k; construct != nil {
		k.Construct, k.Combined, k.HasGangCount, k.Asked = construct.construct(), construct.isLoop(), construct.has("num_gangs"), reductionsOf(construct)
	}
	return k
}

func (k *kernel) automatic() bool { return k.Construct == openacc.Kernels }

// wholeLoop returns the loop that is all that the kernel does, or nil.
func (u *unit) wholeLoop(k *kernel) *loop {
	if len(k.loops) == 1 && len(k.statements) == 1 && k.loops[0].statement == u.unwrapped(k.statements[0]) {
		return k.loops[0]
	}
	return nil
}

func scheduled(loops []*loop) (all []*openacc.Loop[*symbol]) {
	for _, l := range loops {
		all = append(all, &l.Loop)
	}
	return all
}

func (k *kernel) Loops() []*openacc.Loop[*symbol] { return scheduled(k.loops) }

func (k *kernel) Whole() *openacc.Loop[*symbol] {
	if l := k.unit.wholeLoop(k); l != nil {
		return &l.Loop
	}
	return nil
}

func (k *kernel) IsShared(s *symbol) bool {
	return k.shared[s] || s.outside(k.span) && (s.shape == array || s.shape == aggregate || s.member || k.construct == nil && (s.static || s.reference))
}

func (k *kernel) Declares(s *symbol) bool { return !s.outside(k.span) }

func (k *kernel) Mentions(s *symbol) int { return len(s.mentions(k.span)) }

func (k *kernel) WhyOneGang() (why string) {
	for _, s := range k.unit.outerSymbols(k.span) {
		if s.shape == unknown && !k.IsShared(s) && k.unit.outlivesIterations(k, s) {
			why = fmt.Sprintf("it depends on the type of '%s' whether the gangs share it", s.name)
		}
	}
	return why
}

// outlivesIterations reports whether the kernel writes and reads s other than as the scratch of a loop.
func (u *unit) outlivesIterations(k *kernel, s *symbol) bool {
	if !u.changes(s, k.span) || !u.isRead(s, k.span) || anyLoop(k.loops, func(l *loop) bool { return openacc.Reduces(l.Reductions, s) }) {
		return false
	}
	return u.kernelFlow(k, s).Reads || slices.ContainsFunc(s.mentions(k.span), func(i int) bool {
		return u.classify(i).changed && !slices.ContainsFunc(k.loops, func(l *loop) bool { return l.contains(i) })
	})
}

func (l *loop) Inner() []*openacc.Loop[*symbol] { return scheduled(l.inner) }

func (l *loop) Depth() int { return len(l.nest) }

func (l *loop) CalledLevel() string { return l.kernel.unit.calledLevel(l.span) }

func (l *loop) UnknownCall() int {
	if call := l.kernel.unit.findUnknownCall(l.span); call > 0 {
		return int(l.kernel.unit.tokens[call].line)
	}
	return 0
}

func (l *loop) Uses() (uses []openacc.Use[*symbol]) {
	for _, s := range l.kernel.unit.outerSymbols(l.span) {
		uses = append(uses, l.use(s))
	}
	return uses
}

func (l *loop) use(s *symbol) openacc.Use[*symbol] {
	u, body := l.kernel.unit, l.body()
	found := openacc.Use[*symbol]{
		Variable: s, Name: u.nameOf(s, l.span), Mentions: len(s.mentions(l.span)), Counter: slices.Contains(u.counters(l), s),
		Object:  s.shape == array || s.shape == aggregate || s.shape == unknown && !u.isValue(s, l.span) && !s.outside(l.kernel.span),
		Updated: u.mayChange(s, l.span) || u.anyUse(s, l.span, use.stores),
		Stored:  !s.reference && u.mayStore(s, l.span),
		Written: !s.member && u.mayChange(s, body.span),
	}
	found.Lent = u.isPassedWhole(s, body.span) && !u.mayChange(s, body.span) && !u.isQualified(s, body.span) && found.Mentions == len(s.mentions(body.span))
	if found.Updated {
		found.Operator, found.Proven = u.impliedReduction(body, s)
	}
	if found.Written || found.Counter {
		found.Changed, found.Read = u.changes(s, body.span), u.isRead(s, body.span)
		found.Exposed = u.anyUse(s, body.span, func(x use) bool { return x.changed || u.at(x.at-1) == "&" })
		found.Flow, found.Skips, found.Dead = u.statementFlow(body, s), u.leavesEarly(body, "continue"), u.isDeadAfter(l, s)
	}
	return found
}
