package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
)

// impliedReduction returns the operator if the accesses do nothing with a scalar but accumulate into it. proven
// reports whether the types show that the order of the steps does not matter.
func (f *function) impliedReduction(accesses []access) (operator fir.Operator, proven bool) {
	loads := map[*value]bool{}
	for _, a := range accesses {
		if a.op.Is("fir.load") {
			loads[a.op.Result()] = true
		}
	}
	matched, proven := 0, true
	for _, a := range accesses {
		if !a.op.Is("hlfir.assign") || !a.writes || a.steps != nil {
			continue
		}
		step := accumulation{loads: loads, into: a.variable.Element, proven: true}
		if !step.follows(a.op.Operands[0]) || step.operator == "" || operator != "" && operator != step.operator {
			return "", false
		}
		operator, proven, matched = step.operator, proven && step.proven, matched+2
	}
	if matched != len(accesses) {
		return "", false
	}
	return operator, proven
}

// accumulation matches the right side of "s = s + e", "s = max(s, e)" and their kin.
type accumulation struct {
	loads    map[*value]bool
	into     string
	operator fir.Operator
	proven   bool
}

var (
	operators = map[string]fir.Operator{
		"arith.addi": "+", "arith.addf": "+", "fir.addc": "+", "arith.subi": "+", "arith.subf": "+", "fir.subc": "+",
		"arith.muli": "*", "arith.mulf": "*", "fir.mulc": "*", "arith.andi": "iand", "arith.ori": "ior", "arith.xori": "ieor",
		"arith.maxsi": "max", "arith.maxnumf": "max", "arith.minsi": "min", "arith.minnumf": "min",
	}
	logicalOperators = map[fir.Operator]fir.Operator{"iand": ".and.", "ior": ".or."}
	// extremes gives the operator of "x compared with y ? x : y", by the comparison and its predicate.
	extremes = map[string]fir.Operator{
		"arith.cmpi 4 : i64": "max", "arith.cmpi 2 : i64": "min", "arith.cmpf 2 : i64": "max", "arith.cmpf 4 : i64": "min",
	}
)

// follows reports whether v comes from a load of the variable, through one operator alone.
func (a *accumulation) follows(v *value) bool {
	o := v.Op
	if a.loads[v] || o == nil {
		return a.loads[v]
	}
	operator, candidates := operators[o.Name], o.Operands
	switch {
	case o.Is("fir.convert"):
		if !a.follows(o.Operands[0]) {
			return false
		}
		// A sum that is rounded to an integer at each step, or a maximum of narrowed values, depends on the order.
		a.proven = a.proven && (fir.IsLogical(a.into) || fir.IsReal(a.into) && fir.IsReal(v.Type) && fir.IsReal(o.Operands[0].Type))
		return true
	case o.Is("arith.subi", "arith.subf", "fir.subc"):
		candidates = candidates[:1]
	case o.Is("arith.select"):
		if test := o.Operands[0].Op; test != nil && slices.Equal(test.Operands, o.Operands[1:]) {
			operator, candidates = extremes[test.Name+" "+test.Attribute("predicate")], o.Operands[1:]
		}
	case fir.IsLogical(a.into):
		operator = logicalOperators[operator]
	}
	if operator == "" || !slices.ContainsFunc(candidates, a.follows) || a.operator != "" && a.operator != operator {
		return false
	}
	a.operator = operator
	return true
}
