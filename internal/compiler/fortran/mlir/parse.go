package mlir

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Limits on what Parse accepts.
const (
	deepest     = 4096
	mostResults = 1 << 16
)

// Parse reads a module that was printed in generic form with its locations in place, an operation to a line.
// It leaves as text the regions of the operations named in skipped.
func Parse(text string, skipped ...string) (*Op, error) {
	p := &parser{rest: text, skipped: skipped, values: map[string]*Value{}}
	for p.advance() && strings.HasPrefix(p.line, "//") {
	}
	module := p.operation(nil, 0)
	for name, v := range p.values {
		if v.Type == "" {
			p.fail("%s is never defined", name)
		}
	}
	if p.err == nil && (len(module.Regions) != 1 || len(module.Regions[0].Blocks) != 1) {
		p.fail("expected a module")
	}
	return module, p.err
}

type parser struct {
	line, rest string // What is left of this line, and the lines after it.
	number     int
	skipped    []string
	values     map[string]*Value
	err        error
}

func (p *parser) fail(format string, arguments ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("line %d: %w", p.number, fmt.Errorf(format, arguments...))
	}
	p.line, p.rest = "", ""
}

var errEnd = errors.New("the text ends within an operation")

// advance goes to the next line that is not blank.
func (p *parser) advance() bool {
	for p.line = ""; p.line == ""; p.number++ {
		if p.rest == "" {
			p.fail("%w", errEnd)
			return false
		}
		p.line, p.rest, _ = strings.Cut(p.rest, "\n")
		p.line = strings.TrimSpace(p.line)
	}
	return true
}

func (p *parser) skip(prefix string) (found bool) {
	if p.line, found = strings.CutPrefix(p.line, prefix); found {
		p.line = strings.TrimLeft(p.line, " ")
	}
	return found
}

// group consumes the brackets that start the line, if it starts with opening, and returns what they hold.
func (p *parser) group(opening string) string {
	if !strings.HasPrefix(p.line, opening) {
		return ""
	}
	end := afterToken(p.line, strings.IndexAny(p.line, `([{<"`))
	marks := len(strings.TrimPrefix(opening, "loc"))
	contents := p.line[min(len(opening), end):max(min(len(opening), end), end-marks)]
	p.line = strings.TrimLeft(p.line[end:], " ")
	return contents
}

// value returns the value of a name, which a later block may define.
func (p *parser) value(name string) *Value {
	name = strings.TrimSuffix(name, "#0")
	if p.values[name] == nil {
		p.values[name] = &Value{}
	}
	return p.values[name]
}

func (p *parser) define(name, t string) *Value {
	v := p.value(name)
	if v.Type != "" || t == "" {
		p.fail("%s has no type, or is defined twice", name)
	}
	v.Type = t
	return v
}

// labels gives each name of a region's blocks its block.
type labels map[string]*Block

func (l labels) block(name string) *Block {
	if l[name] == nil {
		l[name] = &Block{}
	}
	return l[name]
}

func (p *parser) operation(blocks labels, depth int) *Op {
	op, result := &Op{}, ""
	if strings.HasPrefix(p.line, "%") {
		result, p.line, _ = strings.Cut(p.line, " = ")
		result, _, _ = strings.Cut(result, ":")
	}
	if op.Name = p.group(`"`); op.Name == "" || depth > deepest {
		p.fail("expected an operation, nested at most %d deep", deepest)
	}
	for _, name := range Split(p.group("(")) {
		op.Operands = append(op.Operands, p.value(name))
	}
	for _, name := range Split(p.group("[")) {
		if blocks != nil {
			op.Successors = append(op.Successors, blocks.block(name))
		}
	}
	op.Properties = dictionary(p.group("<{"))
	if p.skip("({") {
		p.regions(op, depth)
	}
	op.Attributes = dictionary(p.group("{"))
	if !p.skip(":") {
		p.fail("expected the type of %s", op.Name)
	}
	p.group("(")
	p.skip("->")
	types, location, _ := strings.Cut(p.line, " loc(")
	if op.Location = strings.TrimSuffix(location, ")"); strings.HasPrefix(types, "(") {
		types = Inside(types)
	}
	for i, t := range Split(types) {
		if i > mostResults {
			p.fail("more than %d results", mostResults)
			break
		}
		v := p.define(result+"#"+strconv.Itoa(i), t)
		v.Op, op.Results = op, append(op.Results, v)
	}
	return op
}

func dictionary(text string) map[string]string {
	if text == "" {
		return nil
	}
	entries := map[string]string{}
	for _, entry := range Split(text) {
		name, value, _ := strings.Cut(entry, " = ")
		entries[name] = value
	}
	return entries
}

func (p *parser) regions(op *Op, depth int) {
	if slices.Contains(p.skipped, op.Name) {
		p.skipRegions(op)
		return
	}
	for more := true; more && p.err == nil; more = p.skip("}, {") {
		p.region(op.AddRegion(), depth)
	}
	if !p.skip("})") {
		p.fail("expected the end of a region")
	}
}

func (p *parser) skipRegions(op *Op) {
	start := p.rest
	for open := 1; p.advance(); {
		if strings.HasPrefix(p.line, "})") {
			if open--; open == 0 {
				op.verbatim = "\n" + start[:strings.LastIndex(start[:len(start)-len(p.rest)], p.line)]
				p.skip("})")
				return
			}
		} else if strings.HasSuffix(p.line, "({") {
			open++
		}
	}
}

func (p *parser) region(r *Region, depth int) {
	blocks := labels{}
	for p.advance() && !strings.HasPrefix(p.line, "}") {
		if strings.HasPrefix(p.line, "^") {
			p.label(r, blocks)
			continue
		}
		if r.Blocks == nil {
			r.AddBlock()
		}
		r.Blocks[len(r.Blocks)-1].Insert(nil, p.operation(blocks, depth+1))
	}
	for name, b := range blocks {
		if b.Region == nil {
			p.fail("%s is never defined", name)
		}
	}
}

func (p *parser) label(r *Region, blocks labels) {
	end := max(strings.IndexAny(p.line, "(:"), 0)
	b := blocks.block(p.line[:end])
	if p.line = p.line[end:]; b.Region != nil {
		p.fail("a block is defined twice")
		return
	}
	r.Take(b)
	for _, argument := range Split(p.group("(")) {
		name, t, _ := strings.Cut(argument, ": ")
		t, _, _ = strings.Cut(t, " loc(")
		v := p.define(name, t)
		v.Block, b.Arguments = b, append(b.Arguments, v)
	}
}
