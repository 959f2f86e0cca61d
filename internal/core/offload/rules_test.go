package offload_test

import (
	"testing"

	"pgregory.net/rapid"

	"ferry/test/seeded"
)

func TestRandomConstructsFollowTheModel(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		p := newPlayer(t, drawSetup(t), drawScript(t, 100))
		must(t, p.thread.PreferZeroCopy(p.device))
		for _, s := range p.Steps {
			must(t, p.play(s))
		}
		must(t, p.settle())
	})
}
