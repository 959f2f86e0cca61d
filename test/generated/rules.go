package generated

import "slices"

// These limits keep every sum below 2^23 and every product below 2^21, so both are exact in a float.
const (
	maxLength     = 1000
	maxRegions    = 4
	maxRepeats    = 20
	maxStatements = 3
)

// allows reports whether the case is a valid program that the compiler gets right.
func (f Flavor) allows(c *Case) bool {
	switch {
	case !f.CPlus && (c.Wrapper == inTemplate || c.Wrapper == inLambda), f.OpenACC && c.Wrapper == inTeam:
		return false
	}
	return all(c.Variables, func(v Variable) bool { return f.allowsVariable(c, v) }) &&
		all(c.Steps, func(s Step) bool { return f.allowsStep(c, s) }) && !f.meetsCompilerFault(c)
}

func (f Flavor) allowsVariable(c *Case, v Variable) bool {
	switch {
	case !v.Array && (v.Section || v.Lower != 0),
		v.Type.is(complexNumber) && (!f.Complex || v.Storage.isInLibrary()), // <complex> is slow to compile
		v.Restrict && v.Path != byPointer,
		v.Holder && (v.Path != byMemberPointer || f.OpenACC),
		v.Auto && (v.Array || v.Path != byName || v.Storage != onStack),
		!f.CPlus && (v.Auto || v.Path == byReference),
		v.Const && (v.Path.isMember() || v.Role == factors || v.Role == accumulator),
		f.OpenACC && v.Type.is(address): // its pointers must point to present data
		return false
	}
	return f.allowsStorage(c, v) && allowsRole(v) && (!f.Fortran || isInFortran(v))
}

// isInFortran reports whether Fortran has such a variable. Its small integers may not overflow.
func isInFortran(v Variable) bool {
	isArithmetic := v.Role == factors || v.Role == accumulator && (v.Operator == sum || v.Operator == product)
	return v.Type.inFortran() != "" && !v.Const && (v.Array || !v.Restrict) && (!isArithmetic || v.Type.size() >= 4) &&
		v.Storage != threadLocal && v.Storage != nowhere && !v.Storage.isInLibrary()
}

func (f Flavor) allowsStorage(c *Case, v Variable) bool {
	switch v.Storage {
	case onHeap, threadLocal: // a region may not name a thread-local variable
		return v.Path.isPointer() && !v.Const
	case nowhere:
		return v.Path.isPointer() && v.Section && v.Lower == 0 && c.Length == 0 && !v.Const
	case inLibrary:
		return v.Path != byMember
	case declared:
		return v.Path == byName && !v.Const && v.Role != accumulator
	case declaredInLibrary: // a GPU's linker cannot reach into another image
		return v.Path == byName && !v.Const && v.Role != accumulator && !f.GPU && !f.OpenACC
	}
	return true
}

func allowsRole(v Variable) bool {
	if v.Role != accumulator {
		return v.Operator == sum && (v.Role == anyValues || v.Type.isNumber()) && (v.Role != factors || v.Array)
	}
	if v.Section || v.Lower != 0 {
		return false
	}
	switch v.Operator {
	case sum:
		return v.Type.isNumber()
	case product:
		return v.Type.isNumber() && !v.Type.is(boolean)
	case maximum, minimum:
		return v.Type.is(signed, unsigned, floating)
	case logicalAnd, logicalOr:
		return v.Type.is(boolean)
	}
	return v.Type.is(signed, unsigned)
}

func (f Flavor) allowsStep(c *Case, s Step) bool {
	switch {
	case s.Region != nil:
		return f.allowsRegion(c, s.Region)
	case s.Hold != nil:
		return allowsHold(c, s)
	}
	v := c.Variables[s.Edit.Variable]
	return !v.Const && v.Storage != nowhere
}

func allowsHold(c *Case, s Step) bool {
	variables := slices.Sorted(slices.Values(s.mentions()))
	return len(variables) > 0 && len(slices.Compact(variables)) == len(s.Hold.Items) &&
		all(s.Hold.Items, func(item Held) bool {
			v := c.Variables[item.Variable]
			return !v.Storage.isDeclared() &&
				(!v.Const || item.Transfer == copyIn || item.Transfer == copyBoth && !s.Hold.Unstructured)
		})
}

func (f Flavor) allowsRegion(c *Case, r *Region) bool {
	form := f.form(r)
	switch {
	case len(r.Statements) == 0,
		r.Tuning > len(form.tunings),
		r.Collapse && form.inner != "",
		r.Condition == falseCondition && r.Queue != 0:
		return false
	}
	return all(r.Statements, func(s Statement) bool { return f.allowsStatement(c, r, s) })
}

func (f Flavor) allowsStatement(c *Case, r *Region, s Statement) bool {
	if s.Target.Reversed || !f.allowsRoute(c, r, s) || !all(s.Sources, func(u Use) bool { return f.allowsSource(c, r, u) }) {
		return false
	}
	switch target := c.Variables[s.Target.Variable]; target.Role {
	case anyValues:
		return !target.Const && !s.Atomic && !s.Longhand && !s.Mixed &&
			(target.Array || f.form(r).sequential) &&
			(target.Type.isNumber() || len(s.Sources) > 0 && all(s.Sources, func(u Use) bool { return c.Variables[u.Variable].Type == target.Type }))
	case accumulator:
		return len(s.Sources) == 1 && f.allowsAccumulation(r, s, target, c.Variables[s.Sources[0].Variable])
	}
	return false
}

// allowsSource refuses a read that would race with another iteration's write.
func (f Flavor) allowsSource(c *Case, r *Region, u Use) bool {
	v := c.Variables[u.Variable]
	if u.Reversed && !v.Array || v.Role == accumulator && v.Array {
		return false
	}
	writes, _ := r.accesses(u.Variable)
	return writes == 0 || f.form(r).sequential || v.Array && !u.Reversed
}

func (f Flavor) allowsRoute(c *Case, r *Region, s Statement) bool {
	switch s.Route {
	case throughLambda:
		return f.CPlus
	case throughHostLambda: // OpenMP translates what a lambda captures by reference, if that is mapped whole
		return f.CPlus && !f.OpenACC && r.Queue == 0 && all(s.Sources, func(u Use) bool {
			v := c.Variables[u.Variable]
			return v.Storage == onStack && v.Path == byName && !v.Section && !v.Const && !u.Reversed
		})
	}
	return true
}

func (f Flavor) allowsAccumulation(r *Region, s Statement, target, term Variable) bool {
	sequential := f.form(r).sequential
	writes, _ := r.accesses(s.Target.Variable)
	switch {
	case writes > 1,
		s.Atomic && (!target.Type.is(signed, unsigned, floating) || target.Operator != sum && target.Operator != bitXor),
		s.Atomic && (s.Mixed || sequential),
		s.Mixed && (!sequential || !mixesSafely(target, term)),
		!sequential && !s.Atomic && !isReducible(target):
		return false
	}
	switch target.Operator {
	case sum:
		return term.Role == addends
	case product:
		return term.Role == factors && r.Repeats == 0
	}
	return term.Role == addends || target.Type.isInteger() && term.Type.isInteger() && term.Role == anyValues
}

// isReducible reports whether a reduction clause can name the accumulator, and gives the sequential result.
func isReducible(v Variable) bool {
	return !v.Path.isMember() && (!v.Type.is(boolean) || v.Operator != sum)
}

// mixesSafely reports whether "target op= term" is defined with no cast: the result must fit the target's type.
func mixesSafely(target, term Variable) bool {
	if target.Operator != sum && target.Operator != product || !term.Type.is(signed, floating) {
		return false
	}
	return target.Type.is(floating, boolean) || target.Type.is(signed) && target.Type.size() >= 4
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
