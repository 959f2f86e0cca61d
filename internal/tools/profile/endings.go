package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

// finish accounts for what was under way when the log ended. The process outlived a log that is not whole.
func (r *replay) finish(run *Run, isWhole bool) {
	open := slices.DeleteFunc(slices.Collect(maps.Values(r.operations)), func(op *operation) bool { return op.line == nil })
	slices.SortFunc(open, func(x, y *operation) int {
		return cmp.Or(cmp.Compare(x.begun, y.begun), cmp.Compare(x.thread, y.thread), cmp.Compare(x.line.ID, y.line.ID))
	})
	if len(open) > 0 {
		r.process.ended = max(r.process.ended, r.alive)
		if run != nil && run.Failure != "" {
			r.process.ended = max(r.process.ended, time.Duration(run.Ended.UnixNano()))
		}
	}
	charged := map[*deviceState]bool{}
	for _, op := range open {
		length := r.process.ended - op.begun
		if isWhole {
			r.profile.note("%s ended during the %s at %s", r.process.Name(), op.line.Construct, op.line.where())
		}
		if !op.deferred || !charged[op.device] { // later tasks have only stood behind the first
			op.charge(length)
		}
		charged[op.device] = charged[op.device] || op.deferred
		r.close(op, unfinished, length)
	}
	if run != nil && run.Failure == "" { // otherwise the kernels that would have used them never came
		for _, d := range r.devices {
			d.freeAll(r.reportUnused)
		}
	}
}

// charge gives all the time of an operation that never ended to the last step that it began.
func (op *operation) charge(length time.Duration) {
	switch {
	case op.launched:
		op.totals.work[eventlog.Kernel] += length
	case op.totals.Sent > 0:
		op.totals.work[eventlog.Sending] += length
	default:
		op.totals.Overhead += length
	}
}

func (r *replay) noteFailure(op *operation) {
	r.profile.note("%s failed during the %s at %s", r.process.Name(), op.line.Construct, op.line.where())
}

// report is an error or a warning that Ferry printed.
type report struct {
	text    string
	isError bool
}

// mostReports of each severity are shown. The ranks of a job tend to fail alike.
const mostReports = 3

func (p *Profile) addReport(record *eventlog.Record) {
	lines := strings.Split(strings.TrimSuffix(strings.Join(record.Texts, ""), "\n"), "\n")
	for i := range lines {
		lines[i] = printable(lines[i])
	}
	added, alike := report{strings.Join(lines, "\n"), record.Flags&eventlog.Failed != 0}, 0
	for _, r := range p.reports {
		if r.isError == added.isError {
			alike++
		}
	}
	switch {
	case slices.Contains(p.reports, added):
	case alike < mostReports:
		p.reports = append(p.reports, added)
	case added.isError:
		p.note("further errors that Ferry reported are left out")
	}
}

// reportRemarks returns Ferry's errors, and its warnings too if a run failed.
func (p *Profile) reportRemarks() (remarks []string) {
	failed := slices.ContainsFunc(p.Runs, func(run Run) bool { return run.Failure != "" })
	for _, r := range p.reports {
		if r.isError || failed {
			remarks = append(remarks, "Ferry reported:\n"+r.text)
		}
	}
	return remarks
}

// noteMissingRanks compares the logs with the job's size, as far as they or the folders tell it. Its note
// comes first, so that no others crowd it out.
func (p *Profile) noteMissingRanks() {
	ranks, present := p.rankFolders, []int{}
	for _, process := range p.Processes {
		if process.Rank >= 0 {
			ranks, present = max(ranks, process.ranks, process.Rank+1), append(present, process.Rank)
		}
	}
	slices.Sort(present)
	present = slices.Compact(present)
	var gaps []string
	next := 0
	for _, rank := range append(present, ranks) {
		if rank == next+1 {
			gaps = append(gaps, fmt.Sprint(next))
		} else if rank > next {
			gaps = append(gaps, fmt.Sprintf("%d to %d", next, rank-1))
		}
		next = rank + 1
	}
	if len(gaps) > mostNotes {
		gaps = append(gaps[:mostNotes], "...")
	}
	if len(gaps) > 0 {
		p.Notes = slices.Insert(p.Notes, 0, fmt.Sprintf("only %d of %d ranks have a log; missing: rank %s", len(present), ranks, strings.Join(gaps, ", ")))
	}
}
