package check

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"ferry/internal/core/request"
	"ferry/internal/host/rank"
	"ferry/internal/tools/check/findings"
	"ferry/internal/tools/diagnose"
)

// reporter tells each distinct finding once.
type reporter struct {
	log    string
	rules  findings.Rules
	untold atomic.Bool

	lock   sync.Mutex
	told   map[any]bool
	causes causes
}

// key tells findings apart without the cost of wording them.
type key struct {
	kind       string
	by, madeBy construct
	name       request.Name
	global     string
	code       uintptr
}

func keyOf(kind string, by construct, b *block, code uintptr) key {
	if b == nil {
		b = &block{}
	}
	return key{kind, by, b.madeBy, b.source.Name, b.global, code}
}

func (r *reporter) knows(key any) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.told[key]
}

func (r *reporter) isNew(key any) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	known := r.told[key]
	r.told[key] = true
	return !known
}

func (r *reporter) started() { r.append(&findings.Finding{Severity: findings.Started}) }

// publish prints and logs a finding that stands alone, unless a rule suppresses it.
func (r *reporter) publish(severity string, f findings.Finding) {
	r.grade(&f, severity)
	show(&f)
	r.append(&f)
}

// publishError prints an error if its cause is new, and else leaves it to the command's summary.
func (r *reporter) publishError(f findings.Finding, aspect string, by construct, d *checked, b *block) {
	r.grade(&f, findings.Error)
	m := mistakeOf(&f, aspect, by, b)
	r.lock.Lock()
	defer r.lock.Unlock() // the log has a cause's places in the order that they were met
	cause, isNew := r.causes.find(f.Kind, m, d, b)
	if f.Cause = cause.id; !r.append(&f) || isNew {
		show(&f)
	}
}

func (r *reporter) grade(f *findings.Finding, severity string) {
	if f.Severity = severity; r.rules.Match(f) && severity != findings.Warning {
		f.Severity = findings.Suppressed
	}
}

func show(f *findings.Finding) {
	if f.Severity != findings.Suppressed {
		fmt.Fprint(os.Stderr, diagnose.Report{Kind: f.Kind, What: f.Message, Details: f.Details, Fix: f.Fix}.Text(f.Severity))
	}
}

func (r *reporter) append(f *findings.Finding) (logged bool) {
	if number, found, _ := rank.Global(os.Getenv); found {
		f.Rank = &number
		f.Host, _ = os.Hostname()
	}
	if logged = findings.Append(r.log, f) == nil; !logged && f.Severity == findings.Error {
		r.untold.Store(true)
	}
	return logged
}
