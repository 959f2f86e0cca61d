package mapping

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/test/seeded"
)

// checkedIndex is an index whose values are its keys, and a sorted list of the same keys.
type checkedIndex struct {
	index[addr.Host]
	keys []addr.Host
}

func (c *checkedIndex) toggle(key addr.Host) {
	if at, found := slices.BinarySearch(c.keys, key); found {
		c.remove(key)
		c.keys = slices.Delete(c.keys, at, at+1)
	} else {
		c.insert(key, key)
		c.keys = slices.Insert(c.keys, at, key)
	}
}

func (c *checkedIndex) wantAfter(t *rapid.T, address addr.Host) {
	at, _ := slices.BinarySearch(c.keys, address+1)
	if got := c.after(address); (got == nil) != (at == len(c.keys)) || got != nil && *got != c.keys[at] {
		t.Fatalf("after %v comes %v, want the first of %v", address, got, c.keys[at:min(at+1, len(c.keys))])
	}
}

// leafKeys returns the keys under a node, and checks its shape.
func leafKeys(t *rapid.T, n *node[addr.Host], level int) (keys []addr.Host) {
	if len(n.keys) >= fanout || level == 0 && !slices.Equal(n.keys, n.values) || level > 0 && len(n.children) != len(n.keys) {
		t.Fatalf("a node at level %d is %+v", level, n)
	}
	if level == 0 {
		return n.keys
	}
	for i, child := range n.children {
		below := leafKeys(t, child, level-1)
		if len(below) == 0 || below[len(below)-1] != n.keys[i] {
			t.Fatalf("the key %v is above %v", n.keys[i], below)
		}
		keys = append(keys, below...)
	}
	return keys
}

func TestTheIndexAgreesWithASortedList(t *testing.T) {
	tallest := 0
	seeded.Check(t, func(t *rapid.T) {
		var c checkedIndex
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		const room = 4096
		for range rapid.IntRange(1, 8).Draw(t, "phases") {
			// Programs map and unmap upwards, downwards and at random.
			first, count := random.IntN(room), random.IntN(1500)
			stride := rapid.SampledFrom([]int{1, room - 1, 1237, 2}).Draw(t, "stride")
			keys := make([]addr.Host, count)
			for i := range keys {
				keys[i] = addr.Host(1 + (first+i*stride)%room)
			}
			switch rapid.IntRange(0, 7).Draw(t, "kind") {
			case 1:
				keys = slices.Clone(c.keys)
			case 2:
				keys = slices.Clone(c.keys)
				random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
			case 7:
				c.clear()
				c.keys = nil
			}
			for _, key := range keys {
				if c.toggle(key); random.IntN(2) == 0 { // a search moves the remembered leaf, so not always
					c.wantAfter(t, []addr.Host{key - 1, key, addr.Host(random.IntN(room + 2))}[random.IntN(3)])
				}
				tallest = max(tallest, c.height)
			}
			if keys := leafKeys(t, &c.root, c.height); !slices.Equal(keys, c.keys) {
				t.Fatalf("the leaves have %v, want %v", keys, c.keys)
			}
		}
	})
	if tallest < 2 {
		t.Errorf("no tree grew past height %d, so inner nodes never split", tallest)
	}
}
