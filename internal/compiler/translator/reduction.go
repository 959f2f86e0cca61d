package translator

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/compiler/openacc"
)

type reduction = openacc.Reduction[*symbol]

func reductionsOf(d *directive) []reduction {
	var all []reduction
	for _, v := range d.variables("reduction") {
		element := v.base
		if v.isPlain() || v.symbol.number != notNumber {
			element = strings.Repeat("*", v.symbol.levels) + v.root
		}
		all = append(all, reduction{Operator: strings.Replace(v.clause.modifier, "-", "+", 1), Item: v.text, Element: element, Variable: v.symbol})
	}
	return all
}

// impliedReduction returns the operator if body does nothing with s but accumulate into it. proven
// reports whether the types show that the order of the steps does not matter.
func (u *unit) impliedReduction(body *statement, s *symbol) (operator string, proven bool) {
	var operators []string
	matched, proven := 0, true
	body.walk(func(code *statement) bool {
		mentions := len(s.mentions(code.span))
		if code.kind == expressionStatement && mentions > 0 {
			if a := u.accumulation(span{code.first, code.end - 1}, s); a.uses == mentions {
				operators, matched, proven = append(operators, a.operator), matched+a.uses, proven && u.commutes(a, s)
			}
		}
		return mentions > 0 && (code.directive == nil || code.directive.name != "atomic")
	})
	if operators = slices.Compact(operators); len(operators) != 1 || matched != len(s.mentions(body.span)) {
		return "", false
	}
	return operators[0], proven
}

var (
	accumulators = map[string]string{
		"+=": "+", "-=": "+", "++": "+", "--": "+", "*=": "*", "&=": "&", "|=": "|", "^=": "^",
		"fmax": "max", "fmaxf": "max", "max": "max", "fmin": "min", "fminf": "min", "min": "min",
	}
	looserThanSum = setOf("<< >> < > <= >= == != & ^ | && || ? = ,")
)

// accumulation is one step of a reduction.
type accumulation struct {
	operator string
	uses     int  // How often it names the variable.
	value    span // What it combines the variable with. Empty for an increment.
	function int  // The name of its minimum or maximum, or 0.
}

// accumulation matches "s += e", "s++", "s = s + e" and "s = fmax(s, e)".
func (u *unit) accumulation(text span, s *symbol) accumulation {
	i := text.first
	switch {
	case text.length() == 2 && u.resolved[i+1] == s && accumulators[u.at(i)] == "+":
		return accumulation{operator: "+", uses: 1}
	case u.resolved[i] != s || u.find(text, ",") < text.end:
		return accumulation{}
	case accumulators[u.at(i+1)] != "":
		return accumulation{operator: accumulators[u.at(i+1)], uses: 1, value: span{i + 2, text.end}}
	case u.at(i+1) != "=":
		return accumulation{}
	case u.resolved[i+2] == s && (u.at(i+3) == "+" || u.at(i+3) == "-") && !u.holdsAny(span{i + 4, text.end}, looserThanSum):
		return accumulation{operator: "+", uses: 2, value: span{i + 4, text.end}}
	}
	name, open := u.qualifiedName(i + 2)
	if operator := accumulators[u.at(name)]; operator != "" && u.at(open) == "(" && u.after(open) == text.end {
		arguments := u.split(u.inside(open), ",")
		for n, argument := range arguments {
			if len(arguments) == 2 && argument.length() == 1 && u.resolved[argument.first] == s {
				return accumulation{operator, 2, arguments[1-n], name}
			}
		}
	}
	return accumulation{}
}

// commutes reports whether such steps give the same result in any order, but for rounding. They do
// not if each converts its result, as "long *= double" does, or calls something of the user's.
func (u *unit) commutes(a accumulation, s *symbol) bool {
	into, value := s.asNumber(), integer
	if !a.value.empty() {
		value = u.numberOf(a.value)
	}
	switch name := u.at(a.function); {
	case into == notNumber || into == enumeration || value == notNumber && u.options.CPlusPlus:
		return false
	case a.function == 0 && into == boolean:
		return value.isWhole() && (a.operator == "|" || a.operator == "&")
	case a.function == 0:
		return into != integer || value.isWhole()
	case !u.isMathFunction(a.function) || u.at(a.function+1) != "(":
		return false
	case name == "min" || name == "max": // Both arguments of std::max have one type.
		return u.options.CPlusPlus
	default:
		return into == single || into == double && !strings.HasSuffix(name, "f")
	}
}

// reductionRules are OpenMP's combiner and initializer for each operator. Where repeating the
// original value changes nothing, each copy starts from it, which needs no knowledge of the type.
var reductionRules = map[string]struct{ combiner, initial string }{
	"+":   {"__ferry_acc_add(omp_out, omp_in, 0)", "__ferry_acc_zero_of<%s>(0)"},
	"*":   {"__ferry_acc_multiply(omp_out, omp_in, 0)", "%s(1)"},
	"^":   {"omp_out = omp_out ^ omp_in", "__ferry_acc_zero_of<%s>(0)"},
	"&":   {"omp_out = omp_out & omp_in", ""},
	"|":   {"omp_out = omp_out | omp_in", ""},
	"&&":  {"omp_out = omp_out && omp_in", ""},
	"||":  {"omp_out = omp_out || omp_in", ""},
	"max": {"omp_out = omp_out < omp_in || __ferry_acc_is_nan(omp_out) ? omp_in : omp_out", ""},
	"min": {"omp_out = omp_in < omp_out || __ferry_acc_is_nan(omp_out) ? omp_in : omp_out", ""},
}

// addReduction adds a reduction clause. Clang starts the copies of a class from its default
// constructor whatever the operator, and those of a floating minimum or maximum from a finite
// number, so these get a reduction that is declared for their type.
func (u *unit) addReduction(list *clauses, r reduction) {
	if list.named[r.Variable.name] {
		return
	}
	identifier, rule := r.Operator, reductionRules[r.Operator]
	isExtreme := r.Operator == "min" || r.Operator == "max"
	if r.Variable.number == notNumber && u.options.CPlusPlus || r.Variable.number.isReal() && isExtreme {
		identifier = u.newName("reduction")
		name, initial := identifier+"_type", "omp_orig"
		if rule.initial != "" {
			initial = fmt.Sprintf(rule.initial, name)
		} else if r.Variable.number.isReal() && !r.Implied && !u.options.FiniteMath {
			// A short kernel takes a fifth longer if every gang reads the original.
			initial = map[string]string{"min": "__builtin_inff()", "max": "-__builtin_inff()"}[r.Operator]
		}
		element := fmt.Sprintf("typename __ferry_acc_element<__typeof__(%s)>::type", r.Element)
		if !u.options.CPlusPlus {
			element = fmt.Sprintf("__typeof__((void)0, %s)", r.Element)
			rule.combiner = strings.Replace(rule.combiner, "__ferry_acc_is_nan(omp_out)", "omp_out != omp_out", 1)
		}
		list.declarations = append(list.declarations, fmt.Sprintf("typedef %s %s;\n#pragma omp declare reduction(%s: %[2]s: %[4]s) initializer(omp_priv = %[5]s)",
			element, name, identifier, rule.combiner, initial))
	}
	list.share(r.Variable.name, "reduction(%s: %s)", identifier, r.Item)
}

// declareReductions opens a block around text with the declarations that the clauses need.
func (u *unit) declareReductions(text span, list *clauses) {
	if list.declarations != nil {
		u.edits.wrap(text, strings.Join(list.declarations, "\n"))
	}
}
