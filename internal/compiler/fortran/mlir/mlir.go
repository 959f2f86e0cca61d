// Package mlir reads, changes and writes MLIR in its generic form, in which every operation has one syntax.
// Types, attributes and locations stay text.
package mlir

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Value is a result of an operation, or an argument of a block.
type Value struct {
	Type  string
	Op    *Op    // Nil for an argument.
	Block *Block // Nil for a result.
	name  string // Given when it is written.
}

// Op is an operation.
type Op struct {
	Name       string
	Operands   []*Value
	Results    []*Value
	Successors []*Block
	Regions    []*Region
	// Properties are the attributes that its definition has, and Attributes any others. A unit attribute's text is "".
	Properties, Attributes map[string]string
	Location               string // What stands within "loc(...)".
	Block                  *Block

	previous, next *Op
	verbatim       string // The regions of an operation that Parse did not enter.
}

// Block is a list of operations that ends with a terminator.
type Block struct {
	Arguments   []*Value
	Region      *Region
	first, last *Op
}

// Region is the blocks within an operation.
type Region struct {
	Blocks []*Block
	Op     *Op
}

// Attribute returns the text of a property or attribute, or "".
func (op *Op) Attribute(name string) string {
	if text, ok := op.Properties[name]; ok {
		return text
	}
	return op.Attributes[name]
}

// Has reports whether the operation has a property or attribute.
func (op *Op) Has(name string) bool {
	_, isProperty := op.Properties[name]
	_, isAttribute := op.Attributes[name]
	return isProperty || isAttribute
}

// Text returns a string or a symbol's name without its marks.
func (op *Op) Text(name string) string { return Unquote(strings.TrimPrefix(op.Attribute(name), "@")) }

// Is reports whether the operation has one of the names. A nil operation has none.
func (op *Op) Is(names ...string) bool { return op != nil && slices.Contains(names, op.Name) }

// Result returns the first result.
func (op *Op) Result() *Value { return op.Results[0] }

const segmentSizes = "operandSegmentSizes"

// Segments returns the operands in the groups of the operation's definition.
func (op *Op) Segments() (groups [][]*Value) {
	rest := op.Operands
	for _, size := range Integers(op.Attribute(segmentSizes)) {
		groups, rest = append(groups, rest[:size:size]), rest[size:]
	}
	return groups
}

// SetSegments replaces the operands of an operation that has groups.
func (op *Op) SetSegments(groups ...[]*Value) *Op {
	sizes := make([]string, len(groups))
	for i, group := range groups {
		sizes[i] = strconv.Itoa(len(group))
	}
	op.Operands = slices.Concat(groups...)
	return op.Set(segmentSizes, "array<i32: "+strings.Join(sizes, ", ")+">")
}

// Set gives the operation a property.
func (op *Op) Set(name, text string) *Op {
	if op.Properties == nil {
		op.Properties = map[string]string{}
	}
	op.Properties[name] = text
	return op
}

// Mark gives the operation an attribute that its definition does not have.
func (op *Op) Mark(name, text string) *Op {
	if op.Attributes == nil {
		op.Attributes = map[string]string{}
	}
	op.Attributes[name] = text
	return op
}

// Parent returns the operation that holds op, or nil.
func (op *Op) Parent() *Op {
	if op.Block == nil || op.Block.Region == nil {
		return nil
	}
	return op.Block.Region.Op
}

// Within reports whether op is outer, or lies inside it.
func (op *Op) Within(outer *Op) bool {
	for op != nil && op != outer {
		op = op.Parent()
	}
	return op != nil
}

// Within reports whether the value is defined in one of outer's regions.
func (v *Value) Within(outer *Op) bool {
	if v.Op != nil {
		return v.Op.Parent().Within(outer)
	}
	return v.Block.Region.Op.Within(outer)
}

// Next returns the operation after op in its block, or nil.
func (op *Op) Next() *Op { return op.next }

// Previous returns the operation before op in its block, or nil.
func (op *Op) Previous() *Op { return op.previous }

// Body returns the first block of the first region.
func (op *Op) Body() *Block { return op.Regions[0].Blocks[0] }

// AddRegion gives the operation one more region, with no block.
func (op *Op) AddRegion() *Region {
	r := &Region{Op: op}
	op.Regions = append(op.Regions, r)
	return r
}

// AddBlock appends a block whose arguments have the given types.
func (r *Region) AddBlock(types ...string) *Block {
	b := &Block{}
	for _, t := range types {
		b.AddArgument(t)
	}
	r.Take(b)
	return b
}

// Take appends blocks that no other region goes on holding.
func (r *Region) Take(blocks ...*Block) {
	for _, b := range blocks {
		b.Region, r.Blocks = r, append(r.Blocks, b)
	}
}

// AddArgument appends an argument.
func (b *Block) AddArgument(t string) *Value {
	v := &Value{Type: t, Block: b}
	b.Arguments = append(b.Arguments, v)
	return v
}

// First returns the first operation, or nil.
func (b *Block) First() *Op { return b.first }

// Last returns the terminator, or nil.
func (b *Block) Last() *Op { return b.last }

// Ops returns the block's operations as they are now.
func (b *Block) Ops() (ops []*Op) {
	for op := b.first; op != nil; op = op.next {
		ops = append(ops, op)
	}
	return ops
}

// Insert moves operations to before next, or to the end if that is nil.
func (b *Block) Insert(next *Op, ops ...*Op) {
	for _, op := range ops {
		op.Remove()
		op.Block, op.next, op.previous = b, next, b.last
		if next != nil {
			op.previous = next.previous
		}
		op.link(op, op)
	}
}

// Remove takes the operation out of its block, if it is in one.
func (op *Op) Remove() {
	if op.Block != nil {
		op.link(op.next, op.previous)
		op.Block, op.previous, op.next = nil, nil, nil
	}
}

// link sets what follows op's predecessor, and what precedes its successor.
func (op *Op) link(forward, backward *Op) {
	if op.previous != nil {
		op.previous.next = forward
	} else {
		op.Block.first = forward
	}
	if op.next != nil {
		op.next.previous = backward
	} else {
		op.Block.last = backward
	}
}

// Walk yields op, and then all the operations within it, in the order of the text. They must not be moved meanwhile.
func (op *Op) Walk() iter.Seq[*Op] { return func(yield func(*Op) bool) { op.walk(yield) } }

func (op *Op) walk(yield func(*Op) bool) bool {
	if !yield(op) {
		return false
	}
	for _, r := range op.Regions {
		for _, b := range r.Blocks {
			for inner := b.first; inner != nil; inner = inner.next {
				if !inner.walk(yield) {
					return false
				}
			}
		}
	}
	return true
}

// Find returns the operations within op, or op itself, that have one of the names.
func (op *Op) Find(names ...string) (found []*Op) {
	for inner := range op.Walk() {
		if inner.Is(names...) {
			found = append(found, inner)
		}
	}
	return found
}

// Substitution maps values to those that take their place.
type Substitution map[*Value]*Value

// Of returns what stands for v.
func (s Substitution) Of(v *Value) *Value {
	if other := s[v]; other != nil {
		return other
	}
	return v
}

// Pair has each of the new values stand for the old one at its place.
func (s Substitution) Pair(old, new []*Value) Substitution {
	for i, v := range old {
		s[v] = new[i]
	}
	return s
}

// Apply changes the operands of the operations, and of all within them.
func (s Substitution) Apply(ops ...*Op) {
	for _, op := range ops {
		for inner := range op.Walk() {
			for i, v := range inner.Operands {
				inner.Operands[i] = s.Of(v)
			}
		}
	}
}

// Clone returns a copy of op that uses the substitutes, and adds the copy's values to them.
func (s Substitution) Clone(op *Op) *Op {
	clone := s.copy(op, map[*Block]*Block{})
	s.Apply(clone)
	return clone
}

func (s Substitution) copy(op *Op, blocks map[*Block]*Block) *Op {
	clone := &Op{
		Name: op.Name, Operands: slices.Clone(op.Operands), Location: op.Location, verbatim: op.verbatim,
		Properties: maps.Clone(op.Properties), Attributes: maps.Clone(op.Attributes),
	}
	for _, v := range op.Results {
		s[v] = &Value{Type: v.Type, Op: clone}
		clone.Results = append(clone.Results, s[v])
	}
	for _, successor := range op.Successors {
		clone.Successors = append(clone.Successors, blocks[successor])
	}
	for _, r := range op.Regions {
		region := clone.AddRegion()
		for _, b := range r.Blocks {
			blocks[b] = region.AddBlock()
			for _, v := range b.Arguments {
				s[v] = blocks[b].AddArgument(v.Type)
			}
		}
		for _, b := range r.Blocks {
			for inner := b.first; inner != nil; inner = inner.next {
				blocks[b].Insert(nil, s.copy(inner, blocks))
			}
		}
	}
	return clone
}

// Free returns the values that op's regions use and do not define, in the order of first use.
func (op *Op) Free() (free []*Value) {
	seen := map[*Value]bool{}
	for inner := range op.Walk() {
		for _, v := range inner.Operands {
			if inner != op && !seen[v] {
				if seen[v] = true; !v.Within(op) {
					free = append(free, v)
				}
			}
		}
	}
	return free
}
