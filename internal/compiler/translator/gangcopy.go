package translator

import (
	"fmt"
	"strings"
)

// On a GPU, clang keeps a team's firstprivate object on the stack of its first thread, where the other
// threads would read their own bytes. It puts a local variable where all can reach it. So a gang whose
// threads start inside its code copies each such object again, to a local of the same name.

// gangObjects returns the variables that need the second copy.
func (r *region) gangObjects(k *kernel) (objects []*symbol) {
	if whole := r.wholeLoop(k); whole != nil && whole.Gangs && whole.Threads ||
		!anyLoop(k.loops, func(l *loop) bool { return l.Threads }) && r.calledLevel(k.span) == "" {
		return nil
	}
	for _, v := range k.privates() {
		if v.clause.name == "firstprivate" && !v.storage && !isPassedInRegister(v.symbol) && r.holdsWord(k.span, map[string]bool{v.symbol.name: true}) {
			objects = append(objects, v.symbol)
		}
	}
	for _, s := range r.outerSymbols(k.span) {
		if isPassedInRegister(s) || k.IsShared(s) {
			continue
		}
		// See copyScalarsToGangs.
		if (s.shape == scalar || r.hasGangs(k) && r.mayChange(s, k.span)) && r.isRead(s, k.span) && r.kernelFlow(k, s).Reads {
			objects = append(objects, s)
		}
	}
	return objects
}

func isPassedInRegister(s *symbol) bool {
	return s.shape == pointer || s.shape == scalar && s.asNumber() != complexNumber
}

// whyOneThread finds an object that the kernel names in a way that a local cannot hide.
func (r *region) whyOneThread(k *kernel) string {
	names := map[string]bool{}
	for _, s := range r.gangObjects(k) {
		names[s.name] = true
	}
	for i := k.first; i < k.end && len(names) > 0; i++ {
		if names[r.at(i)] && (r.at(i-1) == "::" || r.at(i-1) == "->" && r.at(i-2) == "this") {
			return fmt.Sprintf("the gang's copy of '%s' is used through a qualified name", r.at(i))
		}
	}
	return ""
}

// declareGangObjects makes the second copies.
func (r *region) declareGangObjects(k *kernel) string {
	if k.OneThread != "" {
		return ""
	}
	format := "const void *const %[2]s = (const void *)&%[1]s; __typeof_unqual__(%[1]s) %[1]s; __builtin_memcpy(&%[1]s, %[2]s, sizeof %[1]s);"
	if r.options.CPlusPlus {
		format = "__ferry_acc_box<__typeof__(%[1]s)> %[2]s((__ferry_acc_box<__typeof__(%[1]s)> &)%[1]s); __typeof__(%[1]s) &%[1]s = %[2]s.value;"
	}
	var declarations []string
	for _, s := range r.gangObjects(k) {
		declarations = append(declarations, fmt.Sprintf(format, s.name, r.newName("copy")))
	}
	return strings.Join(declarations, " ")
}
