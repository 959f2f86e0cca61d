package offload_test

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/core/event"
	"ferry/internal/core/request"
	"ferry/test/seeded"
)

func TestRandomConstructsFollowTheModel(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) { followModel(t, drawSetup(t), drawScript(t, 100)) })
}

func TestRandomConstructsFollowTheModelWhileRunningAhead(t *testing.T) {
	steps, stepsAhead := 0, 0
	seeded.Check(t, func(t *rapid.T) {
		s, program := drawSetup(t), drawScript(t, 100)
		s.RunAhead, s.ShortKernels, s.Staged, s.Immediate, program.Pinned = true, true, true, false, false
		// Most of these wait and copy nothing back, as the steps of a simulation do.
		for i := range program.Steps {
			step := &program.Steps[i]
			step.NoWait = step.NoWait && oneIn(t, 10)
			for j := range step.Items {
				if step.Construct != event.Update && !oneIn(t, 4) {
					step.Items[j].Type &^= request.From
				}
			}
			if step.Action == associate && !oneIn(t, 8) {
				step.Action = construct
			}
		}
		steps, stepsAhead = steps+len(program.Steps), stepsAhead+followModel(t, s, program).stepsAhead
	})
	if stepsAhead < steps/10 {
		t.Errorf("only %d of %d steps began ahead of the device", stepsAhead, steps)
	}
}

func followModel(t *rapid.T, s setup, program script) *player {
	p := newPlayer(t, s, program)
	must(t, p.thread.PreferZeroCopy(p.device))
	for _, s := range p.Steps {
		must(t, p.play(s))
	}
	must(t, errors.Join(p.CatchUp(), p.settle()))
	return p
}
