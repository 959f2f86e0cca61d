package mapping

import (
	"slices"
	"unsafe"

	"ferry/internal/core/addr"
)

// fanout makes a node's keys span a few cache lines, so that a lookup among a million entries
// touches about a dozen.
const fanout = 32

// index is a B+tree of values by the end address of their disjoint ranges. Keyed so, one search
// gives the range that holds an address or, failing that, the next one. The zero value is empty.
// Even a lookup changes it. BenchmarkIndex compares it with tidwall/btree.
type index[V any] struct {
	root   node[V]
	height int
	// recent is the leaf of the last lookup. The next step is usually in it: an insertion follows
	// a failed lookup, and a mapper walks memory in order.
	recent *node[V]
	floor  addr.Host  // no key of a leaf before recent is above it
	at     int        // where in recent the last search ended
	spare  []*node[V] // emptied leaves
	leaves arena[fullLeaf[V]]
}

// node is a leaf with values or an inner node with children. A child's key is its largest one.
// The unused capacity of keys holds zeros.
type node[V any] struct {
	keys     []addr.Host
	values   []V
	children []*node[V]
}

// fullLeaf keeps a leaf's storage beside it, so that reaching the leaf is one miss and not three.
type fullLeaf[V any] struct {
	node[V]
	keyStore   [fanout]addr.Host
	valueStore [fanout]V
}

// firstAbove returns the position of the first key that is greater than address. It counts in place
// of searching, and always as far, which leaves no branch to mispredict and lets the loads overlap.
func firstAbove(keys []addr.Host, address addr.Host) int {
	if cap(keys) < fanout {
		at := 0
		for _, key := range keys {
			at += isAtMost(key, address)
		}
		return at
	}
	k := (*[fanout]addr.Host)(keys[:fanout])
	at := 4 * (isAtMost(k[3], address) + isAtMost(k[7], address) + isAtMost(k[11], address) + isAtMost(k[15], address) +
		isAtMost(k[19], address) + isAtMost(k[23], address) + isAtMost(k[27], address))
	return at + isAtMost(k[at], address) + isAtMost(k[at+1], address) + isAtMost(k[at+2], address)
}

// isAtMost takes a zero, which ends no range, to be above every address.
func isAtMost(key, address addr.Host) int {
	if key-1 < address {
		return 1
	}
	return 0
}

func (n *node[V]) lastKey() addr.Host { return n.keys[len(n.keys)-1] }

// spans reports whether the first key above address is certainly in the recent leaf.
func (x *index[V]) spans(address addr.Host) bool {
	n := x.recent
	return n != nil && x.floor <= address && len(n.keys) > 0 && address < n.lastKey()
}

// search is firstAbove in the recent leaf. The steps of one change ask the same, so it tries its last answer.
func (x *index[V]) search(address addr.Host) int {
	keys, at := x.recent.keys, x.at
	if at >= len(keys) || keys[at] <= address || at > 0 && address < keys[at-1] {
		x.at = firstAbove(keys, address)
	}
	return x.at
}

// after returns the value of the first range that ends after address, or nil. The pointer holds
// until the index changes.
func (x *index[V]) after(address addr.Host) *V {
	if !x.spans(address) {
		if len(x.root.keys) == 0 || x.root.lastKey() <= address {
			return nil
		}
		x.descend(address)
	}
	return &x.recent.values[x.search(address)]
}

// descend makes recent the leaf of the first key above address, which the index must have.
func (x *index[V]) descend(address addr.Host) {
	n, floor := &x.root, addr.Host(0)
	for range x.height {
		at := firstAbove(n.keys, address)
		if at > 0 {
			floor = n.keys[at-1]
		}
		n = n.children[at]
	}
	if x.recent, x.floor = n, floor; x.height > 1 {
		prefetchBytes(unsafe.Pointer(n), unsafe.Sizeof(fullLeaf[V]{}))
	}
}

// ahead returns the value that is some places after the last search's, if it is in the same leaf.
func (x *index[V]) ahead(places int) *V {
	if x.recent == nil || x.at+places >= len(x.recent.values) {
		return nil
	}
	return &x.recent.values[x.at+places]
}

// insert adds a value under a key that the index lacks.
func (x *index[V]) insert(end addr.Host, value V) {
	if x.spans(end) && len(x.recent.keys) < fanout-1 {
		leaf, at := x.recent, x.search(end)
		leaf.keys, leaf.values = insertAt(leaf.keys, at, end), insertAt(leaf.values, at, value)
		return
	}
	if right := x.root.insert(x, x.height, end, value); right != nil {
		left := x.root
		x.root = node[V]{keys: append(make([]addr.Host, 0, fanout), left.lastKey(), right.lastKey()), children: []*node[V]{&left, right}}
		x.height, x.recent = x.height+1, nil
	}
}

// insert returns the node's new right part if it had to split.
func (n *node[V]) insert(x *index[V], level int, end addr.Host, value V) *node[V] {
	at := len(n.keys)
	if at > 0 && end < n.lastKey() {
		at = firstAbove(n.keys, end)
	}
	if level == 0 {
		n.keys, n.values = insertAt(n.keys, at, end), insertAt(n.values, at, value)
	} else {
		if at == len(n.keys) {
			at--
			n.keys[at] = end
		}
		child := n.children[at]
		right := child.insert(x, level-1, end, value)
		if right == nil {
			return nil
		}
		n.keys, n.children = insertAt(n.keys, at, child.lastKey()), insertAt(n.children, at+1, right)
	}
	if len(n.keys) < fanout {
		return nil
	}
	return n.split(x, level)
}

func (n *node[V]) split(x *index[V], level int) *node[V] {
	if level > 0 {
		return &node[V]{
			keys:     moveRightHalf(&n.keys, make([]addr.Host, 0, fanout)),
			children: moveRightHalf(&n.children, make([]*node[V], 0, fanout)),
		}
	}
	leaf := x.newLeaf()
	leaf.keys, leaf.values = moveRightHalf(&n.keys, leaf.keys), moveRightHalf(&n.values, leaf.values)
	return leaf
}

func (x *index[V]) newLeaf() *node[V] {
	if last := len(x.spare) - 1; last >= 0 {
		leaf := x.spare[last]
		x.spare = x.spare[:last]
		return leaf
	}
	leaf := x.leaves.take()
	leaf.keys, leaf.values = leaf.keyStore[:0], leaf.valueStore[:0]
	return &leaf.node
}

func moveRightHalf[T any](whole *[]T, right []T) []T {
	right = append(right, (*whole)[fanout/2:]...)
	*whole = slices.Delete(*whole, fanout/2, fanout)
	return right
}

// insertAt and removeAt are those of package slices, less the work that several elements need.
func insertAt[T any](s []T, at int, element T) []T {
	if s = append(s, element); at < len(s)-1 {
		copy(s[at+1:], s[at:])
		s[at] = element
	}
	return s
}

func removeAt[T any](s []T, at int) []T {
	var zero T
	copy(s[at:], s[at+1:])
	s[len(s)-1] = zero
	return s[:len(s)-1]
}

// remove takes out a key that the index has. Nodes are dropped when empty and never merged, so
// the tree is never larger than it has been.
func (x *index[V]) remove(end addr.Host) {
	if !x.spans(end - 1) {
		x.descend(end - 1)
	}
	if end < x.recent.lastKey() {
		leaf, at := x.recent, x.search(end-1)
		leaf.keys, leaf.values = removeAt(leaf.keys, at), removeAt(leaf.values, at)
		return
	}
	if leaf := x.root.remove(x.height, end); x.height > 0 && len(leaf.keys) == 0 {
		x.spare, x.recent = append(x.spare, leaf), nil
	}
	for x.height > 0 && len(x.root.children) == 1 {
		x.root = *x.root.children[0]
		x.height, x.recent = x.height-1, nil
	}
}

// remove returns the leaf that had the key.
func (n *node[V]) remove(level int, end addr.Host) *node[V] {
	at := firstAbove(n.keys, end-1)
	if level == 0 {
		n.keys, n.values = removeAt(n.keys, at), removeAt(n.values, at)
		return n
	}
	child := n.children[at]
	leaf := child.remove(level-1, end)
	if len(child.keys) > 0 {
		n.keys[at] = child.lastKey()
	} else {
		n.keys, n.children = removeAt(n.keys, at), removeAt(n.children, at)
	}
	return leaf
}

// clear empties the index, and keeps a small one's storage.
func (x *index[V]) clear() {
	if x.height > 0 {
		*x = index[V]{}
	}
	clear(x.root.keys)
	x.root.keys, x.root.values = x.root.keys[:0], x.root.values[:0]
}
