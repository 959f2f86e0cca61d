package mlir

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// String returns the operation in generic form.
func (op *Op) String() string {
	p := &printer{blocks: map[*Block]int{}}
	p.name(op)
	p.operation(op)
	return p.String()
}

type printer struct {
	strings.Builder
	values int
	blocks map[*Block]int
}

// name numbers all values and blocks first, since an operation may use one that comes later in the text.
func (p *printer) name(top *Op) {
	for op := range top.Walk() {
		p.values++
		for i, v := range op.Results {
			v.name = fmt.Sprintf("%%v%d#%d", p.values, i)
		}
		for _, r := range op.Regions {
			for _, b := range r.Blocks {
				p.blocks[b] = len(p.blocks)
				for _, v := range b.Arguments {
					p.values++
					v.name = fmt.Sprintf("%%v%d", p.values)
				}
			}
		}
	}
}

func list[T any](p *printer, opening string, items []T, closing string, text func(T) string) {
	p.WriteString(opening)
	for i, item := range items {
		if i > 0 {
			p.WriteString(", ")
		}
		p.WriteString(text(item))
	}
	p.WriteString(closing)
}

func (p *printer) dictionary(opening string, entries map[string]string, closing string) {
	if len(entries) > 0 {
		list(p, opening, slices.Sorted(maps.Keys(entries)), closing, func(name string) string {
			return strings.TrimSuffix(name+" = "+entries[name], " = ")
		})
	}
}

func (p *printer) operation(op *Op) {
	typeOf := func(v *Value) string { return v.Type }
	location := " loc(" + cmp.Or(op.Location, "unknown") + ")"
	if len(op.Results) > 0 {
		fmt.Fprintf(p, "%s:%d = ", strings.TrimSuffix(op.Result().name, "#0"), len(op.Results))
	}
	list(p, `"`+op.Name+`"(`, op.Operands, ")", func(v *Value) string { return v.name })
	if op.Successors != nil {
		list(p, "[", op.Successors, "]", func(b *Block) string { return fmt.Sprint("^b", p.blocks[b]) })
	}
	p.dictionary(" <{", op.Properties, "}>")
	if op.verbatim != "" {
		p.WriteString(" ({" + op.verbatim + "})")
	}
	for i, r := range op.Regions {
		p.WriteString([]string{" ({\n", "}, {\n"}[min(i, 1)])
		for _, b := range r.Blocks {
			list(p, fmt.Sprint("^b", p.blocks[b], "("), b.Arguments, "):\n", func(v *Value) string { return v.name + ": " + v.Type + location })
			for inner := b.first; inner != nil; inner = inner.next {
				p.operation(inner)
			}
		}
	}
	if op.Regions != nil {
		p.WriteString("})")
	}
	p.dictionary(" {", op.Attributes, "}")
	list(p, " : (", op.Operands, ")", typeOf)
	list(p, " -> (", op.Results, ")"+location+"\n", typeOf)
}
