package mapping

import (
	"slices"

	"ferry/internal/abi"
)

// fanout makes a node's keys span a few cache lines, so that a lookup among a million entries
// touches about a dozen.
const fanout = 32

// index is a B+tree of values by the end address of their disjoint ranges. Keyed so, one search
// gives the range that holds an address or, failing that, the next one. The zero value is empty.
type index[V any] struct {
	root   node[V]
	height int
}

// node is a leaf with values or an inner node with children. A child's key is its largest one.
type node[V any] struct {
	keys     []abi.HostAddr
	values   []V
	children []*node[V]
}

// firstAbove returns the position of the first key that is greater than address.
func firstAbove(keys []abi.HostAddr, address abi.HostAddr) int {
	low, high := 0, len(keys)
	for high-low > 8 {
		if middle := (low + high) / 2; keys[middle] > address {
			high = middle
		} else {
			low = middle + 1
		}
	}
	for low < high && keys[low] <= address {
		low++
	}
	return low
}

// after returns the value of the first range that ends after address, or nil. The pointer holds
// until the index changes.
func (x *index[V]) after(address abi.HostAddr) *V {
	n := &x.root
	for level := x.height; ; level-- {
		at := firstAbove(n.keys, address)
		if at == len(n.keys) {
			return nil
		}
		if level == 0 {
			return &n.values[at]
		}
		n = n.children[at]
	}
}

// insert adds a value under a key that the index lacks.
func (x *index[V]) insert(end abi.HostAddr, value V) {
	right := x.root.insert(x.height, end, value)
	if right != nil {
		left := x.root
		x.root = node[V]{keys: []abi.HostAddr{left.lastKey(), right.lastKey()}, children: []*node[V]{&left, right}}
		x.height++
	}
}

func (n *node[V]) lastKey() abi.HostAddr { return n.keys[len(n.keys)-1] }

// insert returns the node's new right half if it had to split.
func (n *node[V]) insert(level int, end abi.HostAddr, value V) *node[V] {
	at := firstAbove(n.keys, end)
	if level == 0 {
		n.keys, n.values = slices.Insert(n.keys, at, end), slices.Insert(n.values, at, value)
	} else {
		if at == len(n.keys) {
			at--
			n.keys[at] = end
		}
		child := n.children[at]
		right := child.insert(level-1, end, value)
		if right == nil {
			return nil
		}
		n.keys, n.children = slices.Insert(n.keys, at, child.lastKey()), slices.Insert(n.children, at+1, right)
	}
	if len(n.keys) < fanout {
		return nil
	}
	right := &node[V]{keys: takeRightHalf(&n.keys)}
	if level == 0 {
		right.values = takeRightHalf(&n.values)
	} else {
		right.children = takeRightHalf(&n.children)
	}
	return right
}

func takeRightHalf[T any](whole *[]T) []T {
	right := append(make([]T, 0, fanout), (*whole)[fanout/2:]...)
	*whole = slices.Delete(*whole, fanout/2, fanout)
	return right
}

// remove takes out a key that the index has. Nodes are dropped when empty and never merged, so
// the tree is never larger than it has been.
func (x *index[V]) remove(end abi.HostAddr) {
	x.root.remove(x.height, end)
	for x.height > 0 && len(x.root.children) == 1 {
		x.root = *x.root.children[0]
		x.height--
	}
}

func (n *node[V]) remove(level int, end abi.HostAddr) {
	at := firstAbove(n.keys, end-1)
	if level == 0 {
		n.keys, n.values = slices.Delete(n.keys, at, at+1), slices.Delete(n.values, at, at+1)
		return
	}
	child := n.children[at]
	child.remove(level-1, end)
	if len(child.keys) > 0 {
		n.keys[at] = child.lastKey()
		return
	}
	n.keys, n.children = slices.Delete(n.keys, at, at+1), slices.Delete(n.children, at, at+1)
}

// clear empties the index, and keeps a small one's storage.
func (x *index[V]) clear() {
	if x.height > 0 {
		*x = index[V]{}
	}
	x.root.keys, x.root.values = x.root.keys[:0], x.root.values[:0]
}
