package device

import "ferry/internal/host/spin"

// Poller is a Queue or a Marker.
type Poller interface {
	Poll() (bool, error)
}

// Await returns when p is complete or has failed.
func Await(p Poller) error {
	var waiter spin.Waiter
	for {
		if done, err := p.Poll(); done || err != nil {
			return err
		}
		waiter.Step()
	}
}
