package profile

import (
	"fmt"
	"strings"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

func (r *replay) addStart(record *eventlog.Record) {
	switch eventlog.StartStep(record.ID) {
	case eventlog.Finding:
		r.process.finding += record.Duration
	case eventlog.Opening:
		r.device(record.Device).opening += record.Duration
	case eventlog.Loading:
		r.device(record.Device).loading += record.Duration
	}
}

// StartTime is how long the process waited for its devices to start. Older logs do not say, and give 0.
func (p *Process) StartTime() time.Duration {
	total := p.finding
	for _, d := range p.Devices {
		total += d.opening + d.loading
	}
	return total
}

// startRemarks describes the slowest start, which is the one that a job waits for.
func (p *Profile) startRemarks() []string {
	slowest := &Process{}
	for _, process := range p.Processes {
		if process.StartTime() > slowest.StartTime() && len(process.Devices) > 0 {
			slowest = process
		}
	}
	if slowest.StartTime() == 0 {
		return nil
	}
	steps := []string{duration(slowest.finding) + " to find devices"}
	for _, d := range slowest.Devices {
		steps = append(steps, fmt.Sprintf("%s to open device %d", duration(d.opening), d.Number), duration(d.loading)+" to load its code")
	}
	who := ""
	if len(p.Processes) > 1 {
		who = " in " + slowest.Name() + ", the slowest"
	}
	return []string{fmt.Sprintf("device start took %s%s, beside the table: %s", duration(slowest.StartTime()), who, strings.Join(steps, ", "))}
}
