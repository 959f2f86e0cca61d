package device

import "time"

// ImmediateQueue supplies the ordering methods of a Queue whose work is complete on return.
type ImmediateQueue struct{}

// Poll reports that there is nothing to wait for.
func (ImmediateQueue) Poll() (bool, error) { return true, nil }

// Mark returns a marker that has been passed.
func (ImmediateQueue) Mark(timed bool) (Marker, error) {
	if !timed {
		return untimed, nil
	}
	return passed(time.Now()), nil
}

// After does nothing: every marker of such a device has been passed.
func (ImmediateQueue) After(Marker) error { return nil }

// Native names no driver.
func (ImmediateQueue) Native() Native { return Native{Runtime: "none", Vendor: "ferry"} }

type passed time.Time

var untimed Marker = passed{}

func (passed) Poll() (bool, error) { return true, nil }
func (passed) Release()            {}

func (p passed) Since(earlier Marker) (time.Duration, error) {
	return time.Time(p).Sub(time.Time(earlier.(passed))), nil
}
