package mapping

import (
	"errors"
	"fmt"

	"ferry/internal/core/request"
)

// OverlapError says that an item is partly, but not wholly, inside a mapping.
type OverlapError struct {
	Wanted   request.Item
	Existing Mapping
}

func (e *OverlapError) Error() string {
	return fmt.Sprintf("%v to %v overlaps the mapping of %v to %v", e.Wanted.Begin, e.Wanted.End(), e.Existing.Begin, e.Existing.End)
}

// NotPresentError says that an item with the present modifier is not.
type NotPresentError struct {
	Wanted request.Item
	Part   Mapping // a mapping of part of the item, or the zero value
}

func (e *NotPresentError) Error() string {
	return fmt.Sprintf("%v to %v is not present", e.Wanted.Begin, e.Wanted.End())
}

// SizeError says that an item's length is negative, or runs past the end of the address space.
type SizeError struct {
	Wanted request.Item
}

func (e *SizeError) Error() string {
	return fmt.Sprintf("the item at %v has the impossible size %d", e.Wanted.Begin, int64(e.Wanted.Size))
}

// The reasons why Withdraw refuses.
var (
	ErrNotFound = errors.New("no such mapping starts at that address")
	ErrHeld     = errors.New("a region still holds the mapping")
)

func (t *Table) notPresent(item *request.Item) error {
	failure := &NotPresentError{Wanted: *item}
	if e := t.overlapping(item.Begin, item.End()); e != nil && e.visit != t.clock {
		failure.Part = e.snapshot()
	}
	return failure
}

// snapshot leaves out what a construct may be writing to an entry that it has in transit.
func (e *entry) snapshot() Mapping {
	if e.transit.isClosed() {
		return Mapping{Begin: e.Begin, End: e.End, Origin: e.Origin, Name: e.Name, Site: e.Site}
	}
	return e.Mapping
}
