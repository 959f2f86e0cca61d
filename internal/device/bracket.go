package device

import "time"

// Bracketer is a Queue that can time a kernel without the time that it takes to launch it.
type Bracketer interface {
	// BracketLaunch asks the next Launch to fill in b. Nil withdraws the request.
	BracketLaunch(b *Bracket)
}

// Bracket is a pair of timed markers around a kernel. A marker that failed is nil.
type Bracket struct {
	First, Last Marker
	// Tight says that the device had the kernel before it passed First. The kernel then took the time
	// between the markers less Slack. Otherwise that time includes the launch.
	Tight bool
	Slack time.Duration
	Cost  time.Duration // what the bracket added to the call of Launch
}

// RegisterUser is a Kernel that knows how many registers each of its threads takes.
type RegisterUser interface {
	Registers() int
}
