package translator

import (
	"fmt"
	"slices"
)

// hideBoundsFromHost keeps the host from evaluating the bounds of gang loops, which clang does to
// estimate a kernel's size, if that could read what is valid only on the device. The host gets an empty
// loop instead, and so no estimate. It tells the estimate from a construct that really runs on the
// host by the stack frame, since teams always run in a function of their own.
func (r *region) hideBoundsFromHost(k *kernel) {
	frame := ""
	for _, l := range k.loops {
		for _, s := range l.nest {
			if !l.Gangs || s.ranged || !r.mayFault(s.header) {
				continue
			}
			if frame == "" {
				frame = r.newName("frame")
				r.afterBegin = append(r.afterBegin, fmt.Sprintf("unsigned long %s = %s;", frame, currentFrame))
			}
			isEstimate := frame + " == " + currentFrame
			if r.options.DevicePass { // Both passes must capture the same variables.
				isEstimate = "0 && " + frame
			}
			r.hideHeader(l, s, isEstimate)
		}
	}
}

const currentFrame = "__ferry_acc_number(__builtin_frame_address(0))"

func (r *region) hideHeader(l *loop, s *statement, isEstimate string) {
	counter := r.counter(s)
	hide := func(text span, standIn string) {
		// OpenMP allows a bound that depends on an outer counter only in a few forms.
		if text.empty() || slices.ContainsFunc(r.counters(l), func(c *symbol) bool { return c != nil && len(c.mentions(text)) > 0 }) {
			return
		}
		if r.options.CPlusPlus && !r.numberOf(text).isWhole() {
			standIn = fmt.Sprintf("__ferry_acc_stand_in<__decay(__typeof__(%s)), %s>(0)", r.spell(text), standIn)
		}
		r.edits.enclose(text, fmt.Sprintf("(%s ? %s : (", isEstimate, standIn), "))")
	}
	first, limit := "0", "0"
	comparison, reversed := r.at(s.test.first+1), r.resolved[s.test.first] != counter
	if reversed {
		comparison = r.at(s.test.end - 2)
	}
	switch inclusive := comparison == "<=" || comparison == ">="; {
	case !inclusive || counter.levels > 0:
	case (comparison == "<=") != reversed:
		first = "1"
	default:
		limit = "1"
	}
	hide(span{r.find(s.init.span, "=") + 1, s.init.end}, first)
	hide(r.limit(s, counter), limit)
	if step := r.accumulation(s.step, counter).value; r.mayFault(step) {
		hide(step, "1")
	}
}

// mayFault reports whether text may follow a pointer, call a function, or divide by a variable.
func (u *unit) mayFault(text span) bool {
	for i := text.first; i < text.end; i++ {
		switch word := u.at(i); {
		case word == "[", word == "->" && u.at(i-1) != "this", word == "->*", word == "(" && u.isCall(i):
			return true
		case word == "*" && (!u.endsOperand(i-1) || u.at(i-1) == ")"): // The parenthesis may end a cast.
			return true
		case (word == "/" || word == "%") && u.kind(i+1) != literal:
			return true
		}
	}
	return false
}
