package translator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ferry/internal/compiler/openacc"
)

// region is a compute construct being translated.
type region struct {
	*call
	statement    *statement
	data         dataScope // Includes the construct's own clauses.
	kernels      []*kernel
	hostCounters []*symbol // Of the loops that launch kernels.
	// afterBegin holds the declarations that need the runtime's answers.
	afterBegin []string
}

func (u *unit) translateCompute(s *statement, outer dataScope) *region {
	d := s.directive
	r := &region{call: u.newCall(d, "compute"), statement: s, data: outer.with(d)}
	code := s.body()
	if d.isLoop() {
		code = s
	}
	if d.construct() == "kernels" {
		r.splitKernels(code)
	} else {
		r.addKernel(s.span, code)
	}
	r.checkDefaultNone()
	r.sizeGangs()
	r.attachMembers(outer)
	r.copyReducedSections()
	r.inferSections()
	if len(r.kernels) != 1 || r.kernels[0].span != s.span {
		r.keepDataBetweenKernels()
	}
	r.copyInConstants()
	for _, k := range r.kernels {
		r.providePrivateStorage(k)
		r.hideBoundsFromHost(k)
	}
	u.edits.wrap(s.span, strings.Join(append([]string{r.begin()}, r.afterBegin...), " "))
	for _, k := range r.kernels {
		r.launch(k)
	}
	u.bindCalls(s.span, "")
	return r
}

// addKernel plans a kernel that runs the statements, which lie within text.
func (r *region) addKernel(text span, statements ...*statement) {
	k := r.newKernel(text, r.directive, statements...)
	for _, s := range statements {
		k.loops = append(k.loops, r.findLoops(k, s, false)...)
	}
	reduced := k.SharedByReduction()
	for _, s := range r.outerSymbols(text) {
		v := r.data.find(s)
		isValue := r.isValue(s, text)
		k.shared[s] = s.onDevice != "" || openacc.Reduces(reduced, s) || isValue && k.SharesScalar(v != nil) ||
			v != nil && v.isWhole() && s.shape == pointer && slices.Contains([]string{"copy", "copyin", "copyout", "create"}, v.clause.name)
	}
	k.Schedule()
	if k.OneThread = r.whyOneThread(k); k.OneThread != "" {
		k.Schedule()
	}
	r.kernels = append(r.kernels, k)
}

// checkDefaultNone rejects the variables that would need an implicit data attribute.
func (r *region) checkDefaultNone() {
	if r.data.defaults != "none" {
		return
	}
	text := r.statement.span
	for _, s := range r.outerSymbols(text) {
		named := slices.ContainsFunc(r.data.variables, func(v *variable) bool { return v.symbol == s })
		isCounter := slices.ContainsFunc(r.kernels, func(k *kernel) bool {
			return anyLoop(k.loops, func(l *loop) bool { return l.directive != nil && slices.Contains(r.counters(l), s) })
		})
		isConstant := s.constant && s.static
		if !named && !isCounter && !isConstant && s.onDevice == "" && !s.member && !openacc.Reduces(reductionsOf(r.directive), s) {
			r.failAt(s.mentions(text)[0], "'%s' needs a data clause, since the construct has default(none)", s.name)
		}
	}
}

func (r *region) hasGangs(k *kernel) bool { return k.HasGangs(r.calledLevel(k.span) == "gang") }

// sizeGangs passes on the sizes that the construct or its loops ask for.
func (r *region) sizeGangs() {
	d := r.directive
	var gangs []string
	if c := d.clause("num_gangs"); c != nil {
		for _, a := range c.arguments {
			gangs = append(gangs, "("+a.text+")")
		}
	}
	r.gangs = strings.Join(gangs, " * ")
	workers, lanes := d.clause("num_workers").value(), d.clause("vector_length").value()
	if len(r.kernels) == 1 && r.kernels[0].automatic() {
		eachLoop(r.kernels[0].loops, func(l *loop) {
			if c := l.directive.clause("gang"); l.Gangs && c.value() != "" && cmp.Or(c.arguments[0].label, "num") == "num" {
				r.gangs = cmp.Or(r.gangs, c.value())
			}
			if l.Threads {
				workers, lanes = cmp.Or(workers, l.directive.clause("worker").value()), cmp.Or(lanes, l.directive.clause("vector").value())
			}
		})
	}
	if workers != "" || lanes != "" {
		r.threads = fmt.Sprintf("(%s) * (%s)", cmp.Or(workers, "1"), cmp.Or(lanes, strconv.Itoa(openacc.LanesOfWorker)))
	}
	if slices.ContainsFunc(r.kernels, r.hasGangs) {
		r.flags = append(r.flags, "many_gangs")
	}
}

// attachMembers handles a clause such as copy(s.p[0:n]) when nothing maps s: the copy of s that the
// construct makes must point to the device's array.
func (r *region) attachMembers(outer dataScope) {
	owners := map[string]bool{}
	for n, v := range r.data.variables {
		owner := v.owner()
		if owner == "" || len(v.dimensions) == 0 || !r.mentionsOwner(v) {
			continue
		}
		if !owners[owner] {
			owners[owner] = true
			action := "copy"
			if !v.arrow {
				action = r.implicitAction(v.symbol)
			}
			r.addImplicit(action, owner, r.isPointer(v.base))
		}
		if n < len(outer.variables) {
			r.addImplicit("attach", v.base, r.isPointer(v.base))
		}
	}
}

// copyInConstants maps the constant objects that have no clause, which OpenMP would copy back.
func (r *region) copyInConstants() {
	text := r.statement.span
	for _, s := range r.outerSymbols(text) {
		if s.shape != scalar && r.isReadOnly(s) && r.data.find(s) == nil && s.onDevice == "" && r.data.defaults != "present" {
			r.addImplicit("copyin", r.nameOf(s, text), "1")
		}
	}
}

// copyReducedSections gives the sections in the construct's reduction clauses their implied copy.
func (r *region) copyReducedSections() {
	for _, v := range r.directive.variables("reduction") {
		if len(v.dimensions) > 0 && v.isPlain() && r.data.find(v.symbol) == nil {
			r.addVariable(v, "copy", "__ferry_acc_implicit")
			r.data.variables = append(r.data.variables, v)
		}
	}
}

func (r *region) mentionsOwner(v *variable) bool {
	return v.root == "this" || len(v.symbol.mentions(r.statement.span)) > 0
}

// providePrivateStorage asks the runtime for the memory of private sections of pointers.
func (r *region) providePrivateStorage(k *kernel) {
	provide := func(v *variable, perThread bool) {
		if !v.storage {
			return
		}
		var flags []string
		if perThread {
			flags = []string{"__ferry_acc_per_thread"}
		}
		v.copies = r.newName("private")
		r.afterBegin = append(r.afterBegin, fmt.Sprintf(
			"char *const %[1]s = (char *)%[2]s_items[%[3]d].storage; const long %[1]s_threads = %[2]s.threads;", v.copies, r.name, len(r.items)))
		r.addVariable(v, v.clause.name, flags...)
		r.afterBegin = append(r.afterBegin, fmt.Sprintf("const long %[1]s_lower = %[2]s[0].lower, %[1]s_length = %[2]s[0].length;", v.copies, v.ranges))
		k.storage = append(k.storage, v)
	}
	for _, v := range k.privates() {
		provide(v, false)
	}
	var visit func(loops []*loop, inThreads bool)
	visit = func(loops []*loop, inThreads bool) {
		for _, l := range loops {
			for _, v := range l.privates() {
				v.perThread = inThreads || l.Threads
				provide(v, v.perThread)
			}
			visit(l.inner, inThreads || l.Threads)
		}
	}
	visit(k.loops, false)
}

// privates returns the items of which each gang has a copy.
func (k *kernel) privates() []*variable {
	if k.construct.isLoop() {
		return k.construct.variables("firstprivate")
	}
	return k.construct.variables("private", "firstprivate")
}

// declareStorage points a private section's name at the current gang's or thread's copy.
func declareStorage(variables []*variable) string {
	var declarations []string
	for _, v := range variables {
		if !v.storage {
			continue
		}
		slot := "(long)__ferry_acc_gang()"
		if v.perThread {
			slot = fmt.Sprintf("(__ferry_acc_gang() * %s_threads + __ferry_acc_thread())", v.copies)
		}
		declarations = append(declarations, fmt.Sprintf(
			"__typeof__(&%[1]s[0]) %[1]s = (__typeof__(&%[1]s[0]))%[2]s + (%[3]s * %[2]s_length - %[2]s_lower);", v.symbol.name, v.copies, slot))
	}
	return strings.Join(declarations, " ")
}
