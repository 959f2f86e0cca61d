package translator

import (
	"cmp"
	"strings"

	"ferry/internal/compiler/openacc"
)

// routine is what a routine directive says about a function.
type routine struct {
	level      string // "gang", "worker", "vector" or "seq".
	bind       string
	class      string
	parameters int // How many it has, or -1 for every function of the name.
}

func (u *unit) parseRoutine(d *directive, class string, parameters int) *routine {
	r := &routine{level: "seq", bind: strings.Trim(d.clause("bind").value(), `"`), class: class, parameters: parameters}
	for _, c := range d.clauses {
		if c.name == "gang" || c.name == "worker" || c.name == "vector" {
			if r.level != "seq" {
				u.failIn(d, c.at, "'%s' cannot be combined with '%s' on a routine", c.name, r.level)
			}
			r.level = c.name
		}
	}
	u.hasGangRoutines = u.hasGangRoutines || r.level == "gang"
	return r
}

func (u *unit) newRoutine(d *directive, name, class string, parameters int) *routine {
	r := u.parseRoutine(d, class, parameters)
	u.routines[name] = append(u.routines[name], r)
	if r.bind != "" {
		u.routines[r.bind] = append(u.routines[r.bind], &routine{level: r.level, parameters: -1})
	}
	return r
}

func (u *unit) addNamedRoutine(d *directive) {
	names := strings.Split(strings.ReplaceAll("::"+d.subject, " ", ""), "::")
	u.newRoutine(d, names[len(names)-1], names[len(names)-2], -1)
}

// addRoutine applies a routine directive to the declaration after it, and reports whether that is a
// function or a lambda.
func (u *unit) addRoutine(d *directive, f *definition, in *scope) bool {
	if equals := u.find(f.span, "="); u.at(equals+1) == "[" && equals < f.end {
		r := u.newRoutine(d, u.at(equals-1), "", -1)
		if lambda := in.lookup(u.at(equals - 1)); lambda != nil {
			lambda.call = r
		}
		return true
	}
	if f.parameters > 0 {
		f.routine = u.newRoutine(d, f.name, f.class, u.countParameters(f))
	}
	return f.parameters > 0
}

// addLocalRoutine applies a routine directive inside a function to the lambda or the prototype that follows it.
func (u *unit) addLocalRoutine(d *directive, next *statement) {
	if d == nil || d.name != "routine" || d.subject != "" || len(next.variables) != 1 {
		return
	}
	if declared := next.variables[0]; len(next.lambdas) == 1 {
		declared.call = u.parseRoutine(d, "", -1)
		next.lambdas[0].routine = declared.call
	} else if declared.shape == function {
		u.newRoutine(d, declared.name, "", -1)
	}
}

// checkLocalRoutine handles a routine directive inside a function, before a prototype or a lambda.
func (u *unit) checkLocalRoutine(d *directive) {
	if d.subject != "" {
		return
	}
	if f := u.scanDefinition(span{d.index + 1, u.current.end}, &scope{}); f.parameters == 0 && u.at(u.find(f.span, "=")+1) != "[" {
		u.rejectDangling(d)
	}
}

func (u *unit) countParameters(f *definition) int {
	list := u.inside(f.parameters)
	if list.empty() && !u.options.CPlusPlus {
		return -1
	}
	if list.empty() || u.spell(list) == "void" {
		return 0
	}
	count := 0
	for ; !list.empty(); count++ {
		list.first = u.endOfItem(list, nil) + 1
	}
	return count
}

// routineOf returns what a routine directive says about a function, or nil.
func (u *unit) routineOf(f *definition) *routine {
	if f.routine != nil {
		return f.routine
	}
	for _, r := range u.routines[f.name] {
		if (r.parameters < 0 || r.parameters == u.countParameters(f)) && (r.class == "" || f.class == "" || r.class == f.class) {
			return r
		}
	}
	return nil
}

// compileForDevice makes a function available to the kernels of other files.
func (u *unit) compileForDevice(f *definition) {
	if !f.inClass && !u.tokens[f.first].file.system {
		u.edits.insert(f.first, "#pragma omp declare target")
		last := u.edits.at(f.end - 1)
		last.after = append(last.after, generated{from: f.end - 1, text: "#pragma omp end declare target"})
	}
	u.bindCalls(span{int(u.partner[f.end-1]), f.end}, f.name)
}

// bindCalls makes device code call the functions that bind clauses name. caller is the function that text is in.
func (u *unit) bindCalls(text span, caller string) {
	for i := text.first; i < text.end && u.options.DevicePass; i++ {
		if r := u.calledRoutine(i); r != nil && r.bind != "" && r.bind != caller {
			u.edits.replace(i, r.bind)
		}
	}
}

// translateRoutine translates loops that have no compute construct around them. Without a routine
// directive, the function's level is whatever its loops say.
func (u *unit) translateRoutine(code *statement, r *routine) {
	k := u.newKernel(code.span, nil)
	k.loops = u.findLoops(k, code, false)
	level := "seq"
	if r != nil {
		level = r.level
	}
	eachLoop(k.loops, func(l *loop) {
		if l.directive.has("gang") && l.directive.has("reduction") {
			u.failIn(l.directive, l.directive.clause("reduction").at, "a gang loop outside a compute construct cannot have a reduction")
		}
		for _, c := range l.directive.clauses {
			if coarser := openacc.Coarseness[c.name] > openacc.Coarseness[level]; coarser && r == nil {
				level = c.name
			} else if coarser {
				u.failIn(l.directive, c.at, "a %s routine cannot hold a %s loop", level, c.name)
			}
		}
	})
	if level == "seq" {
		eachLoop(k.loops, func(l *loop) {
			l.Dependence = cmp.Or(l.Dependence, "its function is not a gang, worker or vector routine")
		})
	} else if level != "gang" {
		k.OneGang = "its function is not a gang routine"
	}
	k.Schedule()
	if level == "gang" {
		u.leaveToFirstGang(k.loops)
	}
	u.translateDeviceCode(k, code, nil)
}

// leaveToFirstGang keeps the gangs from each repeating a loop of a routine that they cannot share.
func (u *unit) leaveToFirstGang(loops []*loop) {
	for _, l := range loops {
		switch {
		case l.Gangs:
		case l.directive.has("gang"):
			u.edits.wrap(l.statement.span, "if (__ferry_acc_gang() == 0)")
		case !l.IsParallel():
			u.leaveToFirstGang(l.inner)
		}
	}
}
