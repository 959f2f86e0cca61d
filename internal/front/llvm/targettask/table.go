package targettask

import (
	"sync/atomic"

	"ferry/internal/host/spin"
)

// table has an item for each small number, which it finds with no lock. Items never move.
type table[T any] struct {
	items   atomic.Pointer[[]*T]
	growing spin.Mutex
}

func (t *table[T]) at(number int) *T {
	if items := t.items.Load(); items != nil && number < len(*items) {
		return (*items)[number]
	}
	return t.growTo(number)
}

func (t *table[T]) growTo(number int) *T {
	t.growing.Lock()
	defer t.growing.Unlock()
	var items []*T
	if old := t.items.Load(); old != nil {
		items = *old
	}
	for len(items) <= number {
		items = append(items, new(T)) // past the end of what readers see
	}
	t.items.Store(&items)
	return items[number]
}
