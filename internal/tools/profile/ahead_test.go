package profile

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

const us = time.Microsecond

func profileOf(t *testing.T, run *Run, records ...eventlog.Record) *Profile {
	t.Helper()
	p := New()
	if err := p.Add(bytes.NewReader(logOf(records...)), run); err != nil {
		t.Fatal(err)
	}
	return p
}

// launches are 4 us in the driver, then a wait of 5 us beyond the kernel, and 1 us of overhead. Every
// tenth returns something to the host.
func launches(kernel time.Duration) (records []eventlog.Record) {
	for i := range time.Duration(1000) {
		length, flags := kernel+10*us, uint64(eventlog.Unnoticed)
		if i%10 == 9 {
			flags = 0
		}
		records = append(records,
			eventlog.Record{Kind: eventlog.Begin, ID: 1, Time: i * length},
			eventlog.Record{Kind: eventlog.Work, ID: uint64(eventlog.Kernel), Time: i * length, Duration: kernel, Flags: eventlog.Tight},
			eventlog.Record{Kind: eventlog.Launched, Duration: 9 * us, Count: uint64(kernel + 5*us), Flags: flags},
			eventlog.Record{Kind: eventlog.End, Time: (i + 1) * length, Duration: length})
	}
	return records
}

func TestRunningAheadSavesUntilTheHostOrTheDeviceSetsThePace(t *testing.T) {
	for kernel, want := range map[time.Duration]time.Duration{
		2 * us:    900 * 7 * us, // the host needs 5 us for each, so all of the wait goes
		20 * us:   900 * 9 * us, // the device needs 21 us of the 30
		2000 * us: 0,            // it is too long to be left
	} {
		p := profileOf(t, nil, launches(kernel)...)
		var saving time.Duration
		if findings := p.Findings(); len(findings) > 0 {
			saving = findings[0].Saving
		}
		if total := p.Total(); saving != want || total.Launch != 9000*us || total.Overhead != 1000*us || total.KernelTime() != 1000*kernel {
			t.Errorf("kernels of %v: want a saving of %v:\n%s", kernel, want, p.Summary())
		}
	}
}

func TestHangIsChargedOnceToTasksThatStoodBehindEachOther(t *testing.T) {
	var records []eventlog.Record
	for slot := range uint64(3) {
		records = append(records,
			eventlog.Record{Kind: eventlog.Begin, Slot: slot, ID: 1, Time: time.Duration(slot) * us, Flags: eventlog.Deferred},
			eventlog.Record{Kind: eventlog.Launch, Slot: slot})
	}
	p := profileOf(t, nil, append(records, eventlog.Record{Kind: eventlog.Alive, Time: time.Minute})...)
	if total := p.Total(); total.Calls != 3 || total.KernelTime() != time.Minute {
		t.Error(p.Summary())
	}
}

func TestReportKeepsItsLinesAndItsLengthButCannotSteerATerminal(t *testing.T) {
	long := strings.Repeat("é", eventlog.MaxText)
	records := []eventlog.Record{
		{Kind: eventlog.Report, Texts: []string{"a warning\n"}},
		{Kind: eventlog.Report, Flags: eventlog.Failed, Texts: eventlog.Pieces("error\x1b\n  x" + long + "\n")},
	}
	p := profileOf(t, nil, records...)
	failure, warning := "Ferry reported:\nerror\uFFFD\n  x"+long, "Ferry reported:\na warning"
	if remarks := p.Remarks(); !slices.Contains(remarks, failure) || slices.Contains(remarks, warning) {
		t.Errorf("%.200q", remarks)
	}
	if p.Runs = []Run{{Failure: "signal: killed"}}; !slices.Contains(p.Remarks(), warning) {
		t.Errorf("a failed run lacks its warning: %.200q", p.Remarks())
	}
}
