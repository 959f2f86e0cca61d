package generated

import "fmt"

func (cFamily) prepare(w *writer, s Statement) func() {
	target := w.variables[s.Target.Variable]
	value, valueType := w.value(s, target)
	w.helpers++
	helper, local := fmt.Sprint("helper", w.helpers), ""
	switch s.Route {
	case throughTemporary:
		local = fmt.Sprintf("%s %s = %s;", either(w.CPlus, "auto", valueType.String()), helper, value)
		value = helper
	case throughRoutine:
		if directive := w.dialect.routine(); directive != "" {
			w.globals.line("%s", w.directive(directive))
		}
		w.globals.line("static %[1]s %[2]s_%[3]s(%[1]s x) { return x; }", valueType, w.function, helper)
		value = fmt.Sprintf("%s_%s(%s)", w.function, helper, value)
	case throughLambda:
		local = fmt.Sprintf("auto %s = [&] { return %s; };", helper, value)
		value = helper + "()"
	case throughHostLambda:
		w.body.line("auto %s = [&](int i) { return %s; };", helper, value)
		value = helper + "(i)"
	case throughSharedTemporary:
		shared := helper + either(target.sharesAnArray(), "[0]", "")
		w.body.line("%s %s%s;", valueType, helper, either(target.sharesAnArray(), "[1]", ""))
		local = fmt.Sprintf("%s = %s; LINGER(i);", shared, value)
		value = shared
	case unreduced:
		value = "(LINGER(i), " + value + ")"
	}
	return func() {
		if local != "" {
			w.body.line("%s", local)
		}
		if s.Atomic {
			w.pragma("atomic update")
		}
		w.body.line("%s;", assignment(s, target, value))
	}
}

func assignment(s Statement, target *variable, value string) string {
	x, operator := target.inLoop(false), target.Operator
	switch {
	case target.Role != accumulator:
		return x + " = " + value
	case operator == maximum || operator == minimum:
		comparison := fmt.Sprintf("%s %s %s", value, either(operator == maximum, ">", "<"), x)
		if s.Longhand {
			return fmt.Sprintf("%s = %s ? %s : %[1]s", x, comparison, value)
		}
		return fmt.Sprintf("if (%s) %s = %s", comparison, x, value)
	case s.Longhand || operator == logicalAnd || operator == logicalOr:
		return fmt.Sprintf("%s = %[1]s %s %s", x, operator, value)
	}
	return fmt.Sprintf("%s %s= %s", x, operator, value)
}

// value spells what the statement stores or accumulates.
func (w *writer) value(s Statement, target *variable) (string, Type) {
	if s.Mixed {
		term := w.variables[s.Sources[0].Variable]
		return term.inLoop(s.Sources[0].Reversed), term.Type
	}
	var terms []string
	for _, source := range s.Sources {
		terms = append(terms, w.convert(source, target))
	}
	switch {
	case len(terms) == 0:
		return fmt.Sprintf("(%s)i", target.typeName), target.Type
	case len(terms) == 1:
		return terms[0], target.Type
	case target.Type.isInteger(): // unsigned, so that it may wrap
		return fmt.Sprintf("(%s)((size_t)%s + (size_t)%s)", target.typeName, terms[0], terms[1]), target.Type
	case target.Type.isNumber():
		return terms[0] + " + " + terms[1], target.Type
	}
	return fmt.Sprintf("i %% 2 ? %s : %s", terms[0], terms[1]), target.Type
}

// convert spells a source as a value of the target's type, in a way that is defined for all its values.
func (w *writer) convert(source Use, target *variable) string {
	v := w.variables[source.Variable]
	value := v.inLoop(source.Reversed)
	switch {
	case v.Type == target.Type:
		return value
	case v.Type.is(address):
		value = "(long)" + value
	case v.Type.is(record):
		value += ".y"
	case v.Type.is(complexNumber) && v.Role == factors: // the real part of i would make every product zero
		value = fmt.Sprintf("(REAL(%s) + IMAGINARY(%[1]s))", value)
	case v.Type.is(complexNumber):
		value = "REAL(" + value + ")"
	}
	if v.Type.is(floating, complexNumber) && target.Type.isInteger() {
		value = either(v.Role == anyValues, "("+value+" > 0)", "(long)"+value)
	}
	return "(" + target.typeName + ")" + value
}
