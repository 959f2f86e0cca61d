package translator

import (
	"slices"

	"ferry/internal/compiler/openacc"
)

// splitKernels turns a kernels construct into a sequence of kernels. Each parallel loop gets one of
// its own, so that it can use every gang and is complete before the next statement starts.
func (r *region) splitKernels(code *statement) {
	if only := r.unwrapped(code); only.kind == blockStatement || r.runsOnHost(only) {
		remarks := r.remarks
		if r.split(only); !slices.ContainsFunc(r.kernels, r.needsEarlierPointer) {
			return
		}
		r.kernels, r.hostCounters, r.remarks = nil, nil, remarks
	}
	r.addKernel(r.statement.span, code)
}

// needsEarlierPointer reports whether k reads a pointer that another run of a kernel has set. A
// pointer's value on the device cannot pass through the host.
func (r *region) needsEarlierPointer(k *kernel) bool {
	return slices.ContainsFunc(r.outerSymbols(k.span), func(s *symbol) bool {
		return !r.isValue(s, r.statement.span) && s.shape != aggregate && !r.isHostCounter(s) && r.changes(s, r.statement.span) && r.kernelFlow(k, s).Reads
	})
}

func (r *region) split(code *statement) {
	statements := []*statement{code}
	if code.kind == blockStatement {
		statements = code.children
	}
	var sequential []*statement
	flush := func() {
		if len(sequential) > 0 {
			r.addKernel(span{sequential[0].first, sequential[len(sequential)-1].end}, sequential...)
		}
		sequential = nil
	}
	for n, s := range statements {
		switch only := r.unwrapped(s); {
		case s.kind == declarationStatement && r.staysOnHost(s):
			flush()
		case s.kind == declarationStatement || r.leavesEarly(s, "goto"): // What follows needs the same kernel.
			sequential = append(sequential, statements[n:]...)
			flush()
			return
		case r.isGangLoop(only):
			flush()
			r.addKernel(s.span, s)
		case only.kind == blockStatement && r.holdsGangLoop(only):
			flush()
			r.split(only)
		case r.runsOnHost(only):
			flush()
			r.remark(only.first, openacc.OnHost)
			r.hostCounters = append(r.hostCounters, r.counter(only))
			r.split(only.body())
		default:
			sequential = append(sequential, s)
		}
	}
	flush()
}

// outermostLoop returns s as a loop, or nil if it is something else.
func (r *region) outermostLoop(s *statement) *loop {
	if s.kind != forStatement && (s.directive == nil || !s.directive.isLoop()) {
		return nil
	}
	return r.newLoop(r.newKernel(s.span, r.directive), s, false)
}

func (r *region) isGangLoop(s *statement) bool {
	l := r.outermostLoop(s)
	return l != nil && l.Dependence == ""
}

func (r *region) holdsGangLoop(s *statement) bool {
	if s = r.unwrapped(s); s.kind == blockStatement {
		return slices.ContainsFunc(s.children, r.holdsGangLoop)
	}
	return r.isGangLoop(s) || r.runsOnHost(s)
}

// runsOnHost reports whether s is a sequential loop, such as one over time steps, that the host can
// count through while it launches the parallel loops inside.
func (r *region) runsOnHost(s *statement) bool {
	if s.kind != forStatement || s.ranged || r.isGangLoop(s) || r.leavesEarly(s.body(), "break", "continue", "goto") {
		return false
	}
	counter := r.counter(s)
	return counter != nil && !r.mayBePresent(counter) && !r.mayChange(counter, s.body().span) &&
		(!counter.outside(s.span) || len(counter.mentions(s.span)) == len(counter.mentions(r.statement.span))) &&
		r.hostCanEvaluate(s.header, counter) && r.holdsGangLoop(s.body())
}

// staysOnHost reports whether the variables of a declaration can be the host's, for each kernel to copy.
func (r *region) staysOnHost(s *statement) bool {
	hasConstructor := slices.ContainsFunc(s.variables, func(v declarator) bool {
		return r.options.CPlusPlus && v.shape != pointer && v.number == notNumber
	})
	return !r.directive.has("async") && !hasConstructor && !slices.ContainsFunc(s.evaluated, func(text span) bool { return !r.hostCanEvaluate(text, nil) })
}

// hostCanEvaluate reports whether text reads only scalars that are the same on the host and on the device.
func (r *region) hostCanEvaluate(text span, counter *symbol) bool {
	for i := text.first; i < text.end; i++ {
		s := r.resolved[i]
		if named, isName := r.nonVariables[i]; isName && named == nil && !r.isMathFunction(i) { // Such as an inherited member.
			return false
		}
		if r.at(i) == "(" && r.isCall(i) || s != nil && s != counter &&
			(s.shape != scalar || r.mayBePresent(s) || r.mayChange(s, r.statement.span) && !r.isHostCounter(s)) {
			return false
		}
	}
	return true
}

// isHostCounter reports whether s counts a loop that is left to the host.
func (r *region) isHostCounter(s *symbol) bool { return slices.Contains(r.hostCounters, s) }

// keepDataBetweenKernels copies what has no data clause once for the construct, and not for each kernel.
func (r *region) keepDataBetweenKernels() {
	text := r.statement.span
	for _, s := range r.outerSymbols(text) {
		if r.data.find(s) != nil || s.member || s.onDevice != "" || r.isHostCounter(s) || r.isQualified(s, text) {
			continue
		}
		isObject := s.shape == array || s.shape == aggregate
		switch {
		case isObject && (r.data.defaults == "present" || r.isReadOnly(s)):
		case isObject || s.shape == scalar && r.mayChange(s, text):
			r.addImplicit("copy", s.name, "1")
		}
	}
}
