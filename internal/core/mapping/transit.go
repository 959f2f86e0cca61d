package mapping

import (
	"errors"
	"slices"
	"sync/atomic"

	"ferry/internal/host/spin"
)

// gate keeps all the entries that one plan has in transit, so that one store releases them.
type gate struct {
	openings atomic.Uint64
	wanted   atomic.Bool

	// A deferred enter data construct lets other tasks follow it. The table's lock guards these.
	filler  any
	filling ticket
}

// ticket is one closing of a gate. The zero value is open.
type ticket struct {
	gate    *gate
	opening uint64
}

func (t ticket) isClosed() bool { return t.gate != nil && t.gate.openings.Load() == t.opening }

// errBlocked ends an attempt that must wait for Plan.blocker, or for copies to end.
var errBlocked = errors.New("an entry is in transit")

// Open lets other constructs use the entries that the plan has filled or attached to.
func (p *Plan) Open() { p.gate.openings.Add(1) }

// WasWanted reports whether another construct has waited for the plan since the last call.
func (p *Plan) WasWanted() bool { return p.gate.wanted.Load() && p.gate.wanted.Swap(false) }

func (p *Plan) ticket() ticket { return ticket{&p.gate, p.gate.openings.Load()} }

// admit returns errBlocked if another plan has e in transit, unless this one can follow it.
func (p *Plan) admit(e *entry) error {
	switch g := e.transit.gate; {
	case g == nil:
	case !e.transit.isClosed():
		e.transit = ticket{}
	case p.Task == nil || g.filling != e.transit:
		p.blocker = e.transit
		return errBlocked
	case !slices.Contains(p.Follows, g.filler):
		p.Follows = append(p.Follows, g.filler)
	}
	return nil
}

// persist runs attempt under the lock until nothing blocks it.
func (t *Table) persist(p *Plan, attempt func(*Table, *Plan) error) error {
	var waiter spin.Waiter
	for {
		t.lock.Lock()
		t.clock++
		p.reset()
		err := attempt(t, p)
		t.lock.Unlock()
		if err != errBlocked { //nolint:errorlint // never wrapped, and this is the hot path
			return err
		}
		if p.blocker.gate != nil {
			p.blocker.gate.wanted.Store(true)
		}
		for again := true; again; again = p.blocker.isClosed() {
			if t.Rules.Nudge != nil {
				t.Rules.Nudge()
			}
			waiter.Step()
		}
	}
}
