package offload

import (
	"time"

	"ferry/internal/core/event"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// spentStarting tells listeners how long a thread of the program has waited for one step of a start.
func spentStarting(step event.StartStep, number int, since time.Duration) {
	if event.Heard() {
		event.Emit(event.Event{Kind: event.Started, Device: number, Step: step, Took: spin.Now() - since})
	}
}

func findDevices(kind device.Kind) ([]device.Device, error) {
	defer spentStarting(event.Finding, 0, spin.Now())
	return kind.Find()
}
