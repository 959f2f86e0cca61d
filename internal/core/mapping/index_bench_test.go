package mapping

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tidwall/btree"

	"ferry/internal/core/addr"
)

// ranges is what the present table asks of an index.
type ranges interface {
	insert(end addr.Host, value uintptr)
	remove(end addr.Host)
	firstAfter(address addr.Host) uintptr
}

type ownIndex struct{ index[uintptr] }

func (x *ownIndex) firstAfter(address addr.Host) uintptr {
	if value := x.after(address); value != nil {
		return *value
	}
	return 0
}

// libraryMap is tidwall/btree's tree for ordered keys, which compares them with no call.
type libraryMap struct{ btree.Map[addr.Host, uintptr] }

func (x *libraryMap) insert(end addr.Host, value uintptr) { x.Set(end, value) }
func (x *libraryMap) remove(end addr.Host)                { x.Delete(end) }

func (x *libraryMap) firstAfter(address addr.Host) (found uintptr) {
	x.Ascend(address+1, func(_ addr.Host, value uintptr) bool { found = value; return false })
	return found
}

// libraryHinted is its general tree, with no locks, which remembers its last path as index does.
type libraryHinted struct {
	tree *btree.BTreeG[keyed]
	hint btree.PathHint
}

type keyed struct {
	end   addr.Host
	value uintptr
}

func newLibraryHinted() ranges {
	return &libraryHinted{tree: btree.NewBTreeGOptions(func(x, y keyed) bool { return x.end < y.end }, btree.Options{NoLocks: true})}
}

func (x *libraryHinted) insert(end addr.Host, value uintptr) {
	x.tree.SetHint(keyed{end, value}, &x.hint)
}
func (x *libraryHinted) remove(end addr.Host) { x.tree.DeleteHint(keyed{end: end}, &x.hint) }

func (x *libraryHinted) firstAfter(address addr.Host) (found uintptr) {
	x.tree.AscendHint(keyed{end: address + 1}, func(k keyed) bool { found = k.value; return false }, &x.hint)
	return found
}

// BenchmarkIndex is the reason for index: it would go if tidwall/btree were as fast.
func BenchmarkIndex(b *testing.B) {
	for _, work := range []struct {
		name string
		step func(x ranges, inOrder, atRandom int) bool
	}{
		{"find at random", func(x ranges, _, i int) bool { return x.firstAfter(endOf(i)-8) == uintptr(i) }},
		{"find in order", func(x ranges, i, _ int) bool { return x.firstAfter(endOf(i)-8) == uintptr(i) }},
		{"map and unmap", func(x ranges, _, i int) bool {
			gap := endOf(i) - spacing/2
			absent := x.firstAfter(gap-8) == uintptr(i)
			x.insert(gap, ^uintptr(0))
			present := x.firstAfter(gap-8) == ^uintptr(0)
			x.remove(gap)
			return absent && present
		}},
	} {
		for _, size := range []int{16, 1 << 10, 1 << 17} {
			for _, tree := range []struct {
				name string
				make func() ranges
			}{
				{"own", func() ranges { return &ownIndex{} }},
				{"btree.Map", func() ranges { return &libraryMap{} }},
				{"btree.BTreeG", newLibraryHinted},
			} {
				b.Run(fmt.Sprintf("%s/%d/%s", work.name, size, tree.name), func(b *testing.B) {
					x, random := tree.make(), rand.NewPCG(1, 2)
					for _, i := range rand.New(random).Perm(size) {
						x.insert(endOf(i), uintptr(i))
					}
					for i := 0; b.Loop(); i++ {
						if !work.step(x, i&(size-1), int(random.Uint64())&(size-1)) {
							b.Fatal("the wrong range was found")
						}
					}
				})
			}
		}
	}
}

const spacing = 256

func endOf(i int) addr.Host { return addr.Host(1<<40 + i*spacing) }
