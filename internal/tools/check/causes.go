package check

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"ferry/internal/tools/check/findings"
)

// A cause is one mistake, and so one error, however many places meet it.
type cause struct {
	id     string // unique among the processes that share a log
	device *checked
	block  *block // where it was first met
}

// mistake is what went wrong with the blocks that one line makes for one variable.
type mistake struct {
	kind, aspect     string
	variable, madeBy string
	by               string // the construct, if the mistake is its own and not the block's
	suppressed       bool   // what a rule matches never stands for what it does not match
}

// causes are those that have been told.
type causes struct {
	latest  map[mistake]*cause
	ofBlock map[blockMistake]*cause
}

type blockMistake struct {
	mistake
	block *block
}

// The aspects of stale data that a missing update of the device gives.
const kernelReadOld, copiedBackOld = "read", "host"

// betweenActions is the aspect of a race that is not within one kernel. Either action may be the one that meets it.
const betweenActions = "actions"

func mistakeOf(f *findings.Finding, aspect string, by construct, b *block) mistake {
	m := mistake{kind: f.Kind, variable: f.Variable, suppressed: f.Severity == findings.Suppressed}
	if b == nil {
		m.by = by.String()
		return m
	}
	m.madeBy = b.global + b.madeBy.Directive()
	switch f.Kind {
	case findings.OutOfBounds, findings.PartlyMapped:
		m.kind = findings.OutOfBounds
	case findings.UseAfterFree, findings.Uninitialized, findings.LostWrite, findings.MissingWait:
	case findings.Race:
		if m.aspect = aspect; aspect != betweenActions {
			m.by = by.String()
		}
	case findings.StaleData:
		if aspect != kernelReadOld && aspect != copiedBackOld {
			m.aspect = aspect
		}
	default:
		m.aspect, m.by = aspect, by.String()
	}
	return m
}

// find returns the cause of a finding of some kind, and whether it is new. The block may be nil.
func (c *causes) find(kind string, m mistake, d *checked, b *block) (found *cause, isNew bool) {
	if c.latest == nil {
		c.latest, c.ofBlock = map[mistake]*cause{}, map[blockMistake]*cause{}
	}
	skippedCopy := blockMistake{mistake{kind: findings.PartlyMapped, suppressed: m.suppressed}, b}
	found = c.ofBlock[blockMistake{m, b}]
	if found == nil && (kind == findings.StaleData || kind == findings.Uninitialized || kind == findings.LostWrite) {
		found = c.ofBlock[skippedCopy]
	}
	if latest := c.latest[m]; found == nil && latest != nil && latest.recursIn(d, m.variable) {
		found = latest
	}
	if isNew = found == nil; isNew {
		found = &cause{strconv.FormatUint(rand.Uint64(), 36), d, b}
		c.latest[m] = found
	}
	if c.ofBlock[blockMistake{m, b}] = found; kind == findings.PartlyMapped {
		c.ofBlock[skippedCopy] = found
	}
	return found, isNew
}

// recursIn reports whether another block from the same line is the same buffer made again, or its like in
// a list such as rows[i][0:n]. Other blocks that live side by side are an allocator's, and unrelated.
func (c *cause) recursIn(d *checked, variable string) bool {
	return c.device != d || c.block.freed || strings.Count(variable, "[")+strings.Count(variable, "(") > 1
}
