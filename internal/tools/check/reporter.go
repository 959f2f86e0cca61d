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

	lock sync.Mutex
	told map[any]bool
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

// publish prints and logs a finding, unless a rule suppresses it or it has been told.
func (r *reporter) publish(severity string, f findings.Finding) {
	if f.Severity = severity; r.rules.Match(&f) && severity != findings.Warning {
		f.Severity = findings.Suppressed
	}
	if f.Severity != findings.Suppressed {
		fmt.Fprint(os.Stderr, diagnose.Report{Kind: f.Kind, What: f.Message, Details: f.Details, Fix: f.Fix}.Text(severity))
	}
	r.append(&f)
}

func (r *reporter) append(f *findings.Finding) {
	if number, found, _ := rank.Global(os.Getenv); found {
		f.Rank = &number
		f.Host, _ = os.Hostname()
	}
	if findings.Append(r.log, f) != nil && f.Severity == findings.Error {
		r.untold.Store(true)
	}
}
