package acc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/openacc"
)

// enumerators has the values of the runtime's enums, by their names less the prefix.
var enumerators = func() map[string]int {
	values := map[string]int{}
	for _, enum := range regexp.MustCompile(`(?s)enum \w+ \{(.*?)\};`).FindAllStringSubmatch(openacc.Interface, -1) {
		for i, entry := range regexp.MustCompile(`(?m)^ *__ferry_acc_(\w+)(?: = (\d+))?`).FindAllStringSubmatch(enum[1], -1) {
			if values[entry[1]] = i; entry[2] != "" {
				values[entry[1]], _ = strconv.Atoi(entry[2])
			}
		}
	}
	return values
}()

// record fills in a C structure or array whose members are ints and longs, one after another.
type record struct {
	address *value
	size    int
}

func newRecord(b *fir.Builder) *record {
	return &record{address: b.Convert(fir.Bytes, b.Alloca(fir.Long))}
}

func (r *record) member(b *fir.Builder, t string, offset int) *value {
	return b.Convert(fir.Reference(t), b.Offset(r.address, b.Index(offset)))
}

// put appends members of one type. Nil stands for 0.
func (r *record) put(b *fir.Builder, t string, values ...*value) {
	size := fir.Width(t) / 8
	for _, v := range values {
		if r.size = (r.size + size - 1) / size * size; v == nil {
			v = b.Constant(t, 0)
		}
		b.Store(b.Convert(t, v), r.member(b, t, r.size))
		r.size += size
	}
	storage, words := r.address.Op.Operands[0], fmt.Sprintf("!fir.array<%dxi64>", (r.size+7)/8)
	storage.Type = fir.Reference(words)
	storage.Op.Set("in_type", words)
}

// Where the runtime leaves its answers in struct __ferry_acc_directive and struct __ferry_acc_item.
const (
	gangsAt, threadsAt, deviceAt = 56, 60, 64
	storageAt, itemSize          = 56, 64
)

// call builds the struct __ferry_acc_directive through which a directive reaches the runtime.
type call struct {
	*function
	at               *op
	b                *fir.Builder // Of the code before the call.
	kind             string
	directive, items *record
	flags            int
	queues
	enabled, deviceType, gangs, threads *value
}

// newCall starts a call in front of an operation.
func (f *function) newCall(at *op, kind string) *call {
	// The code has a place of its own, since more of it is added while what follows is written.
	place := fir.Before(at).Op("acc.place")
	c := &call{function: f, at: at, b: fir.Before(place), kind: kind}
	c.directive, c.items, c.enabled = newRecord(c.b), newRecord(c.b), c.b.Constant(fir.Bool, 1)
	return c
}

// directiveCall starts the call of a directive, with all its clauses but the sizes.
func (f *function) directiveCall(directive *op, kind string) *call {
	c := f.newCall(directive, kind)
	c.queues = f.clausesOf(directive).queues()
	if condition := operand(operands(directive, "if")); condition != nil {
		c.enabled = c.b.Convert(fir.Bool, condition)
	}
	if self := operand(operands(directive, "self")); self != nil {
		c.enabled = c.b.Select(c.b.Convert(fir.Bool, self), c.b.Constant(fir.Bool, 0), c.enabled)
	} else if directive.Has("selfAttr") {
		c.enabled = c.b.Constant(fir.Bool, 0)
	}
	c.flagIf(directive.Has("finalize"), "finalize")
	c.flagIf(directive.Has("ifPresent"), "if_present")
	items := f.itemsOf(directive)
	for _, i := range items {
		if action := openacc.Actions[i.clause]; action != "" {
			c.addItem(i, action)
		}
	}
	c.joinMembers(items)
	return c
}

func (c *call) flagIf(condition bool, flag string) {
	if condition {
		c.flags |= enumerators[flag]
	}
}

// entry is the members of a struct __ferry_acc_item.
type entry struct {
	action                          string
	flags                           []string
	at                              *op
	name                            string
	address, size, pointer, storage *value
	ranges                          [][]*value
}

// add appends an item, and returns its place among the items.
func (c *call) add(e entry) int {
	b, flags, offset := c.b, 0, c.items.size
	for _, flag := range e.flags {
		flags |= enumerators[flag]
	}
	ranges := newRecord(b)
	for _, r := range e.ranges {
		ranges.put(b, fir.Long, r[0], r[1], b.Index(1), nil)
	}
	c.items.put(b, fir.Int, b.Index(enumerators[e.action]), b.Index(flags))
	c.items.put(b, fir.Long, c.describe(b, e.at, e.name), e.address, e.size, e.pointer, ranges.address, b.Index(len(e.ranges)), e.storage)
	return offset
}

// describe returns the name of a list item in the form that clang gives OpenMP's.
func (u *unit) describe(b *fir.Builder, at *op, name string) *value {
	p := position(at)
	return u.Text(b, fmt.Sprintf(";%s;%s;%d;1;;", name, p.File, p.Line))
}

// addItem adds an entity by its descriptor, which the runtime reads.
func (c *call) addItem(i *item, action string, flags ...string) {
	b := c.b
	e := entry{action: action, flags: append(flags, "described"), at: i.at, name: i.text, address: b.Spill(b.BoxOf(i.entity))}
	if i.zero {
		e.flags = append(e.flags, "zero")
	}
	if fir.TypeOf(i.entity).Mutable {
		e.pointer = i.entity
	} else if action == "attach" || action == "detach" {
		c.fail(i.at, "'%s' in '%s' must be a pointer or an allocatable", i.text, action)
	}
	if v := c.placeOf(i.entity).variable; action == "copy" && v != nil && v.isConstant() {
		e.action = "copyin"
	}
	for _, bounds := range i.bounds {
		first, last := b.Convert(fir.Index, bounds.Operands[0]), b.Convert(fir.Index, bounds.Operands[1])
		e.ranges = append(e.ranges, []*value{first, b.Max(b.Arith("addi", b.Arith("subi", last, first), b.Index(1)), b.Index(0))})
	}
	c.add(e)
}

// addImplicit adds a variable that no clause names.
func (c *call) addImplicit(v *variable, action string) {
	c.addItem(&item{at: c.at, text: v.name, entity: v.Result()}, action, "implicit")
}

// joinMembers keeps the members of one structure that a directive maps at their distances from each other.
func (c *call) joinMembers(items []*item) {
	if c.kind != "data" && c.kind != "compute" && c.kind != "enter" {
		return
	}
	members := map[*variable]int{}
	for _, i := range items {
		p := c.placeOf(i.entity)
		if p.components != "" && !p.indirect && !fir.TypeOf(i.entity).Mutable && p.variable.Rank() == 0 && strings.HasPrefix(i.clause, "c") {
			if members[p.variable]++; members[p.variable] == 2 {
				c.addImplicit(p.variable, "create")
			}
		}
	}
}

// site returns the address of a directive's source location, which has the layout of OpenMP's ident_t.
func (f *function) site(b *fir.Builder, at *op) *value {
	p, name := position(at), fir.SourceName(f.op.Text("sym_name"))
	if f.op.Has("fir.bindc_name") {
		name = strings.ToLower(f.op.Text("fir.bindc_name"))
	}
	return f.Constant(b, func(b *fir.Builder) *value {
		source := f.Text(b, fmt.Sprintf(";%s;%s;%d;1;;", p.File, name, p.Line))
		t := "tuple<i64, i64, " + source.Type + ">"
		return b.Value("fir.insert_value", t, b.Value("fir.zero_bits", t), source).Op.Set("coor", "[2 : index]").Result()
	})
}

// finish writes the call of one of the runtime's functions.
func (c *call) finish(name string) {
	b, d := c.b, c.directive
	waits := newRecord(b)
	waits.put(b, fir.Int, c.waits...)
	if c.async == nil && c.isAsync {
		c.async = b.Index(openacc.DefaultQueue)
	} else if c.async == nil {
		c.async = b.Index(openacc.NoQueue)
	}
	c.flagIf(c.waitsForAll, "wait_all")
	c.flagIf(c.device != nil, "has_number")
	c.flagIf(c.deviceType != nil, "has_type")
	d.put(b, fir.Long, c.site(b, c.at))
	d.put(b, fir.Int, b.Index(enumerators[c.kind]), b.Index(c.flags), b.Select(c.enabled, b.Index(1), b.Index(0)), c.async)
	d.put(b, fir.Long, c.items.address, waits.address)
	d.put(b, fir.Int, b.Index(c.items.size/itemSize), b.Index(len(c.waits)), c.deviceType, c.device, c.gangs, c.threads, nil)
	d.put(b, fir.Long, nil)
	c.Call(b, "__ferry_acc_"+name, "", d.address)
}

// end writes the call that ends a region.
func (c *call) end(b *fir.Builder) { c.Call(b, "__ferry_acc_end", "", c.directive.address) }

// answer reads an int that the runtime has set.
func (c *call) answer(b *fir.Builder, offset int) *value {
	return b.Load(c.directive.member(b, fir.Int, offset))
}
