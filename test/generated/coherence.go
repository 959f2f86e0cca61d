package generated

import "slices"

// copies is what is known of a variable's two copies at the point being written. The updates and waits that
// follow from it make the program mean the same with one memory as with two.
type copies struct {
	holds       int
	hostStale   bool
	deviceStale bool
	queue       int  // where deferred work last used the variable, or zero if that has been waited for
	changing    bool // some of that work may write either copy
}

// operand is a variable that a directive uses on the device.
type operand struct {
	*variable
	changed bool // the directive may write either copy
}

func (o operand) isInUse() bool { return o.queue != 0 }

// await waits for the deferred work on v.
func (w *writer) await(v *variable) {
	queue := v.queue
	if queue == 0 {
		return
	}
	if !w.errs(droppedWait) {
		w.pragma(w.dialect.wait(queue))
	}
	for _, other := range w.variables {
		if other != nil && other.queue == queue {
			other.queue, other.changing = 0, false
		}
	}
}

func (w *writer) readOnHost(v *variable) {
	if v.changing || v.hostStale {
		w.await(v)
	}
	if v.hostStale {
		if !w.errs(droppedUpdate) {
			w.pragma(w.dialect.update(false, w.named(v)))
		}
		v.hostStale = false
	}
}

func (w *writer) writeOnHost(v *variable) {
	w.await(v)
	w.readOnHost(v)
	v.deviceStale = v.holds > 0
}

// readOnDevice brings the device's copy up to date, by work in the given queue.
func (w *writer) readOnDevice(v *variable, queue int) {
	if v.deviceStale {
		w.await(v)
		if !w.errs(droppedUpdate) {
			w.pragma(w.dialect.update(true, w.named(v)), w.enqueue(queue, []operand{{v, true}})...)
		}
		v.deviceStale = false
	}
}

// enqueue returns the clauses that order a directive, and notes that its operands are in use.
func (w *writer) enqueue(queue int, operands []operand) []string {
	clauses := w.dialect.ordering(queue, operands)
	if unordered := w.dialect.ordering(queue, nil); len(clauses) > len(unordered) && slices.ContainsFunc(operands, operand.isInUse) && w.errs(droppedWait) {
		clauses = unordered
	}
	if queue != 0 {
		for _, o := range operands {
			o.queue, o.changing = queue, o.changing || o.changed
		}
	}
	return clauses
}

// hold writes a data region around steps. An item that is already held is copied in neither direction.
func (w *writer) hold(h *Hold, steps []Step) {
	var opening, closing []string
	for _, item := range h.Items {
		v := w.variables[item.Variable]
		w.await(v)
		if v.holds++; v.holds == 1 {
			v.deviceStale = !item.Transfer.copiesIn()
		}
		entering := either(item.Transfer.copiesIn(), copyIn, allocate)
		named := w.named(v)
		opening = append(opening, w.dialect.clause(either(h.Unstructured, entering, item.Transfer), named, false))
		closing = append(closing, w.dialect.clause(either(item.Transfer.copiesOut(), copyOut, release), named, true))
	}
	inside := func() {
		w.steps(steps)
		for _, item := range h.Items {
			w.letGo(w.variables[item.Variable], item.Transfer)
		}
	}
	if h.Unstructured {
		w.pragma(w.dialect.enter(), opening...)
		inside()
		w.pragma(w.dialect.exit(), closing...)
	} else {
		w.language.construct(w, w.dialect.data(), opening, inside)
	}
}

// letGo prepares for the end of a hold, after which the host's copy must be the right one.
func (w *writer) letGo(v *variable, t Transfer) {
	w.await(v)
	if v.holds--; v.holds > 0 {
		return
	}
	if t.copiesOut() {
		w.readOnDevice(v, 0)
	} else {
		w.readOnHost(v)
	}
	v.copies = copies{}
}
