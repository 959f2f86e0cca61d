package generated

import "slices"

// meetsCompilerFault reports whether clang would get a valid case wrong, on any runtime.
// docs/compatibility.md lists these faults.
func (f Flavor) meetsCompilerFault(c *Case) bool {
	return slices.ContainsFunc(c.Variables, f.faultsOnVariable) || slices.ContainsFunc(c.Steps, func(s Step) bool {
		return s.Hold != nil && f.faultsOnHold(c, s.Hold) || s.Region != nil && f.faultsOnRegion(c, s.Region)
	})
}

func (f Flavor) faultsOnVariable(v Variable) bool {
	switch {
	case v.Path == byReference && v.Storage != onStack:
		return true // the reference is folded into the name of static storage, which the device's image lacks
	case f.Fortran && !f.OpenACC && v.Path == byMember && v.Section:
		return true // the structure is mapped past its end
	case v.Path == byMemberPointer && v.Type.is(address):
		return true // a section of pointers behind a member loses its map type
	}
	return false
}

func (f Flavor) faultsOnHold(c *Case, h *Hold) bool {
	switch {
	case f.OpenACC:
		return false
	case c.Wrapper == inLambda:
		return true // the construct gets wrong addresses for captured variables
	}
	// For map(s.n, s.p[0:n]), clang 22 maps s.n alone here, and s.n to s.p at a region inside.
	return f.Clang >= 22 && slices.ContainsFunc(h.Items, func(item Held) bool {
		v := c.Variables[item.Variable]
		return v.Path == byMemberPointer && !v.Holder
	})
}

func (f Flavor) faultsOnRegion(c *Case, r *Region) bool {
	switch {
	case c.Wrapper == inLambda && r.Queue != 0 && !f.OpenACC:
		return true // the task gets wrong addresses for captured variables
	case c.Wrapper == inTeam && r.Condition == falseCondition && f.form(r).has("teams"):
		return true // libomp hangs or aborts
	case r.Queue != 0 && !f.OpenACC && slices.ContainsFunc(r.uses(), func(u Use) bool { return isPrivateObject(c, u) }):
		return true // the task copies the object late, or the compiler crashes
	}
	return slices.ContainsFunc(r.Statements, func(s Statement) bool { return f.faultsOnStatement(c, r, s) })
}

// isPrivateObject reports whether the use asks for firstprivate on a std::complex or on a constant at file scope.
func isPrivateObject(c *Case, u Use) bool {
	v := c.Variables[u.Variable]
	return u.Naming == firstprivate && (v.Type.is(complexNumber) || v.Const && v.Storage.atFileScope())
}

func (f Flavor) faultsOnStatement(c *Case, r *Region, s Statement) bool {
	target, form := c.Variables[s.Target.Variable], f.form(r)
	if f.Fortran {
		return !f.OpenACC && f.faultsInFlang(c, r, s)
	}
	reducesArray := target.Role == accumulator && (target.Array || target.Path.isPointer()) && !form.sequential
	switch {
	case s.Route == throughHostLambda && c.Wrapper == inLambda:
		return true // the inner lambda gets wrong addresses for what it captures
	case s.Route == throughHostLambda && f.GPU && form.inner != "":
		return true // the compiler crashes
	case reducesArray && target.Type.is(boolean):
		return true // the bitcode is invalid
	case reducesArray && f.Optimize && form.has("simd"):
		return true // the lanes share one private array, and lose updates
	}
	return false
}

// faultsInFlang reports whether flang fails on a valid OpenMP statement. docs/fortran.md lists these.
func (f Flavor) faultsInFlang(c *Case, r *Region, s Statement) bool {
	target, form := c.Variables[s.Target.Variable], f.form(r)
	reducesDescriptor := target.Role == accumulator && (target.Array || target.Path != byName) && !s.Atomic && !form.sequential
	switch {
	case slices.ContainsFunc(r.uses(), func(u Use) bool { return u.Naming == firstprivate }):
		return true // it takes any earlier map of the variable for this construct's
	case reducesDescriptor && form.has("teams loop"):
		return true // it writes invalid code
	case reducesDescriptor && f.GPU && (target.Path != byName || target.Storage == onHeap):
		return true // it refuses a shape that is known only at run time
	case slices.ContainsFunc(r.uses(), func(u Use) bool { return u.Naming == asPresent && c.Variables[u.Variable].Restrict }):
		return true // it asks for its own copy of the descriptor to be present
	case s.Atomic && s.Route == throughRoutine:
		return true // it does not find the variable in the statement
	}
	return false
}
