package spin

// Stack is a free list that any thread can use. The zero value is empty.
type Stack[T any] struct {
	lock  Mutex
	items []*T
}

// Push adds an item.
func (s *Stack[T]) Push(item *T) {
	s.lock.Lock()
	s.items = append(s.items, item)
	s.lock.Unlock()
}

// Pop removes the newest item, or returns nil.
func (s *Stack[T]) Pop() *T {
	s.lock.Lock()
	defer s.lock.Unlock()
	last := len(s.items) - 1
	if last < 0 {
		return nil
	}
	item := s.items[last]
	s.items[last], s.items = nil, s.items[:last]
	return item
}
