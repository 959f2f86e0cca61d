package targettask

import (
	"sync"
	"sync/atomic"
)

// offloading holds the routines that are safe to run early. A routine can also be the host's
// version of a region, under a false if clause, so each must first be seen to call the runtime.
var offloading routineSet

type routineOn struct {
	routine uintptr
	device  int
}

// routineSet is a set that any thread can use. The zero value is empty.
type routineSet struct {
	members atomic.Pointer[routines]
}

// routines is replaced whole when the set is cleared, so that a racing lookup cannot revive a member.
type routines struct {
	all    sync.Map                       // routineOn to *routineOn
	recent [256]atomic.Pointer[routineOn] // several times quicker than all
}

func (s *routineSet) has(key routineOn) bool {
	members := s.members.Load()
	if members == nil {
		return false
	}
	const alignment = 16 // of a function
	recent := &members.recent[uint8(key.routine/alignment+uintptr(key.device))]
	if member := recent.Load(); member != nil && *member == key {
		return true
	}
	member, found := members.all.Load(key)
	if found {
		recent.Store(member.(*routineOn))
	}
	return found
}

func (s *routineSet) add(key routineOn) {
	if s.has(key) {
		return
	}
	s.members.CompareAndSwap(nil, &routines{})
	s.members.Load().all.Store(key, new(key))
}

func (s *routineSet) clear() { s.members.Store(&routines{}) }
