package generated

import "slices"

// maxPrivate is the most elements of a firstprivate array, which must fit on the stack of each GPU thread.
const maxPrivate = 80

// binding is how a region gets one variable.
type binding struct {
	*variable
	written  bool
	named    bool     // it has a data clause
	transfer Transfer // what that clause does, or the most that having none may do
	byValue  bool     // the host's value is taken when the directive is reached
	private  bool     // and nothing else happens
}

// bindings returns one binding for each variable of the region.
func (w *writer) bindings(r *Region) []binding {
	var bindings []binding
	for _, use := range r.uses() {
		if !slices.ContainsFunc(bindings, func(b binding) bool { return b.variable == w.variables[use.Variable] }) {
			bindings = append(bindings, w.bind(r, use))
		}
	}
	return bindings
}

// bind grants the use the naming that it asks for, if that is right for the variable here.
func (w *writer) bind(r *Region, use Use) binding {
	v, form := w.variables[use.Variable], w.form(r)
	writes, reads := r.accesses(use.Variable)
	b := binding{variable: v, written: writes > 0, named: true, transfer: copyBoth}
	held, empty := v.holds > 0, v.Section && w.Length == 0
	naming := either(capturedOnHost(r, use.Variable), tightest, use.Naming)
	switch {
	case naming == alwaysCopied && !w.OpenACC:
		b.transfer = either(b.written, alwaysBoth, alwaysIn)
	case v.Storage.isDeclared():
		b.named, b.transfer = false, allocate
	case naming == asPresent && held && !empty:
		b.transfer = mustBePresent
	case naming == firstprivate && !b.written && !form.copiesScalars && v.count <= maxPrivate && (v.Path == byName || v.Path == byReference):
		b.byValue, b.private = true, true
	case naming == unnamed && w.needsNoClause(r, b):
		b.named = false
		b.byValue = !v.subscripted() && !b.written
		b.private = b.byValue && !form.copiesScalars && v.Path == byName && !v.Type.is(complexNumber, record)
	case naming == bothWays:
	case !b.written:
		b.transfer = copyIn
	case reads == 0 && v.Section && (!w.OpenACC || v.Path != byMember):
		b.transfer = copyOut
	}
	return b
}

// needsNoClause reports whether the rules for implicit data give the region the right copy of the variable.
func (w *writer) needsNoClause(r *Region, b binding) bool {
	form := w.form(r)
	switch {
	case b.Path.isMember():
		return b.Path == byMember && (b.holds == 0 || w.OpenACC)
	case b.Path == byPointer: // it must point into what is present
		return b.holds > 0 && (!b.Section || b.Lower == 0 && w.Length > 0)
	case b.Array:
		return b.holds == 0 || !b.Section || w.Length > 0
	case b.holds > 0:
		return false
	}
	// A reduction on a combined construct implies a copy.
	return !b.written || form.copiesScalars || form.loop == "" && slices.Contains(w.reduced(r), b.variable)
}

func capturedOnHost(r *Region, variable int) bool {
	return slices.ContainsFunc(r.Statements, func(s Statement) bool {
		return s.Route == throughHostLambda && slices.ContainsFunc(s.Sources, func(u Use) bool { return u.Variable == variable })
	})
}

// reduced returns the accumulators that need a reduction clause.
func (w *writer) reduced(r *Region) []*variable {
	var reduced []*variable
	for _, s := range r.Statements {
		if v := w.variables[s.Target.Variable]; v.Role == accumulator && !s.Atomic && s.Route != unreduced && !w.form(r).sequential {
			reduced = append(reduced, v)
		}
	}
	return reduced
}

// dataClauses writes the updates and waits that the region needs first, and returns its clauses for data and order.
func (w *writer) dataClauses(r *Region) []string {
	var clauses []string
	var operands []operand
	for _, b := range w.bindings(r) {
		switch {
		case b.named && b.private:
			clauses = append(clauses, "firstprivate("+b.name+")")
		case b.named:
			clauses = append(clauses, w.dialect.clause(b.transfer, w.named(b.variable), false))
		}
		switch {
		case r.Condition == falseCondition && b.written:
			w.writeOnHost(b.variable)
		case r.Condition == falseCondition || b.private:
			w.readOnHost(b.variable)
		default:
			operands = append(operands, w.useOnDevice(b, r.Queue))
		}
	}
	return append(clauses, w.enqueue(r.Queue, operands)...)
}

func (w *writer) useOnDevice(b binding, queue int) operand {
	always := b.transfer == alwaysIn || b.transfer == alwaysBoth
	if b.byValue || always && b.hostStale {
		w.readOnHost(b.variable)
	}
	if always {
		b.deviceStale = false
	} else {
		w.readOnDevice(b.variable, queue)
		b.hostStale = b.hostStale || b.written && b.holds > 0
	}
	return operand{b.variable, b.written || always || b.transfer.copiesOut() && b.holds == 0}
}
