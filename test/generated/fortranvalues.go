package generated

import (
	"fmt"
	"regexp"
	"strings"
)

// inFortran spells a type, or is "" if Fortran has none like it.
func (t Type) inFortran() string {
	switch types[t].class {
	case signed:
		return fmt.Sprintf("integer(%d)", t.size())
	case floating:
		return fmt.Sprintf("real(%d)", t.size())
	case complexNumber:
		return fmt.Sprintf("complex(%d)", t.size()/2)
	case boolean:
		return "logical"
	case record:
		return "type(triple)"
	}
	return ""
}

var (
	cLiteral   = regexp.MustCompile(`^(?:\([a-z_ ]+\))?\{?(.*?)\}?$`)
	cConstants = strings.NewReplacer(
		"INT_MIN", "-huge(0)", "INT_MAX", "huge(0)", "LONG_MIN", "-huge(0_8)", "LONG_MAX", "huge(0_8)", "SHRT_MIN", "-32768", "SHRT_MAX", "32767",
		"SCHAR_MIN", "-128", "SCHAR_MAX", "127", "ALL_ONES_NAN", "transfer(-1_8, 0d0)", "NAN", "transfer(-1, 0.)", "INFINITY", "transfer(2139095040, 0.)",
		"DBL_MAX", "huge(0d0)", "FLT_MAX", "huge(0.)", "DBL_TRUE_MIN", "tiny(0d0)", "FLT_TRUE_MIN", "tiny(0.)")
)

// spell turns one of a variable's values from C into Fortran.
func (fortran) spell(v *variable, literal string) string {
	parts := cConstants.Replace(cLiteral.FindStringSubmatch(literal)[1])
	switch {
	case v.Type.is(boolean):
		return parts + " /= 0"
	case v.Type.is(complexNumber):
		return fmt.Sprintf("cmplx(%s, %d)", parts, v.Type.size()/2)
	case v.Type.is(record):
		return "triple(" + parts + ")"
	}
	return parts
}

// inLoop spells the element that iteration i uses.
func (f fortran) inLoop(v *variable, reversed bool) string {
	index := either(reversed, "n - 1 - i", "i")
	switch {
	case v.Role == accumulator:
		index = fmt.Sprintf("mod(i, %d)", bins)
	case v.Path.isMember():
		index = f.member(v.name, "first") + " + " + index
	case v.Lower > 0:
		index = fmt.Sprint(v.Lower, " + ", index)
	}
	return f.element(v, index)
}

func (f fortran) prepare(w *writer, s Statement) func() {
	target := w.variables[s.Target.Variable]
	value, kind := f.value(w, s, target)
	w.helpers++
	helper := fmt.Sprint("helper", w.helpers)
	directive := w.directive(either(w.OpenACC, w.dialect.routine(), "declare target"))
	switch s.Route {
	case throughRoutine:
		w.routines.line("%s function %s(x)\n%s\n%[1]s, intent(in) :: x\n%[2]s = x\nend function", kind, helper, directive)
		value = helper + "(" + value + ")"
	case unreduced:
		w.routines.line("%s function %s(x, i)\n%s\n%[1]s, intent(in) :: x\ninteger, value :: i\ncall linger(i)\n%[2]s = x\nend function", kind, helper, directive)
		value = helper + "(" + value + ", i)"
	case throughSharedTemporary:
		w.locals.line("%s :: %s%s", kind, helper, either(target.sharesAnArray(), "(1)", ""))
	}
	return func() {
		result := value
		if s.Route == throughTemporary {
			w.body.line("block\n%s :: %s\n%[2]s = %[3]s", kind, helper, value)
			result = helper
			defer w.body.line("end block")
		}
		if s.Route == throughSharedTemporary {
			result = helper + either(target.sharesAnArray(), "(1)", "")
			w.body.line("%s = %s\ncall linger(i)", result, value)
		}
		if s.Atomic {
			w.pragma("atomic update")
		}
		w.body.line("%s", f.assignment(s, target, result))
	}
}

func (f fortran) assignment(s Statement, target *variable, value string) string {
	x, operator := f.inLoop(target, false), target.Operator
	switch {
	case target.Role != accumulator:
		return x + " = " + value
	case (operator == maximum || operator == minimum) && !s.Longhand:
		return fmt.Sprintf("if (%s %s %s) %[3]s = %[1]s", value, either(operator == maximum, ">", "<"), x)
	case operator >= maximum && operator <= bitXor:
		return fmt.Sprintf("%s = %s(%[1]s, %[3]s)", x, f.operator(operator), value)
	}
	return fmt.Sprintf("%s = %[1]s %s (%s)", x, f.operator(operator), value)
}

// value spells what the statement stores or accumulates, and its type.
func (f fortran) value(w *writer, s Statement, target *variable) (value, kind string) {
	if s.Mixed {
		term := w.variables[s.Sources[0].Variable]
		return f.inLoop(term, s.Sources[0].Reversed), term.Type.inFortran()
	}
	var terms []string
	for _, source := range s.Sources {
		terms = append(terms, f.convert(w.variables[source.Variable], source.Reversed, target.Type))
	}
	switch kind = target.Type.inFortran(); {
	case len(terms) == 0:
		return f.fromNumber("mod(i, 100)", target.Type), kind
	case len(terms) == 1:
		return terms[0], kind
	case target.Type.is(signed): // a sum could overflow
		return fmt.Sprintf("ieor(%s, %s)", terms[0], terms[1]), kind
	case target.Type.is(floating, complexNumber):
		return terms[0] + " + " + terms[1], kind
	}
	return fmt.Sprintf("merge(%s, %s, mod(i, 2) == 1)", terms[0], terms[1]), kind
}

// convert spells a source as a value of another type, in a way that is defined for all its values.
func (f fortran) convert(v *variable, reversed bool, to Type) string {
	value := f.inLoop(v, reversed)
	switch {
	case v.Type == to:
		return value
	case v.Type.is(boolean):
		value = "merge(1, 0, " + value + ")"
	case v.Type.is(record):
		value += "%y"
	case v.Type.is(complexNumber) && v.Role == factors: // the real part of i would make every product zero
		value = fmt.Sprintf("(real(%s) + aimag(%[1]s))", value)
	case v.Type.is(complexNumber):
		value = "real(" + value + ")"
	}
	if to.is(signed) && v.Role == anyValues {
		value = either(v.Type.is(floating, complexNumber), "merge(1, 0, "+value+" > 0)", "mod(int("+value+", 8), 100_8)")
	}
	return f.fromNumber(value, to)
}

func (fortran) fromNumber(value string, to Type) string {
	switch {
	case to.is(boolean):
		return "(" + value + " > 0)"
	case to.is(complexNumber):
		return fmt.Sprintf("cmplx(%s, kind=%d)", value, to.size()/2)
	}
	return fmt.Sprintf("%s(%s, %d)", either(to.is(signed), "int", "real"), value, to.size())
}
