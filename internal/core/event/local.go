package event

import "sync/atomic"

// Local gives a listener a T of its own in each operation. The T is kept when the operation is used
// again, and one thread at a time sees it.
type Local[T any] struct {
	index int
}

var localCount atomic.Int32

// NewLocal reserves a place in every operation.
func NewLocal[T any]() Local[T] { return Local[T]{int(localCount.Add(1)) - 1} }

// Of returns the operation's T, which starts as zero.
func (l Local[T]) Of(op *Operation) *T {
	for len(op.locals) <= l.index {
		op.locals = append(op.locals, nil)
	}
	if op.locals[l.index] == nil {
		op.locals[l.index] = new(T)
	}
	return op.locals[l.index].(*T)
}
