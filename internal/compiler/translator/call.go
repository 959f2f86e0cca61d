package translator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ferry/internal/compiler/openacc"
)

// call builds the struct __ferry_acc_directive through which a directive reaches the runtime.
// Each expression of a clause is evaluated once, where the directive stands.
type call struct {
	*unit
	directive                *directive
	name, kind               string
	enabled                  string // A variable, or "" if the directive has no condition.
	declarations, items      []string
	flags                    []string
	async                    string
	awaited                  string // A variable with the queue that the host waits for after the directive, or "".
	deviceType, deviceNumber string
	gangs, threads           string
}

func (u *unit) newCall(d *directive, kind string) *call {
	c := &call{unit: u, directive: d, kind: kind, name: u.newName("directive"), async: strconv.Itoa(openacc.NoQueue)}
	var conditions []string
	if d.has("if") {
		conditions = append(conditions, "("+d.clause("if").value()+")")
	}
	if d.isCompute() && d.has("self") {
		conditions = append(conditions, "!("+cmp.Or(d.clause("self").value(), "1")+")")
	}
	if conditions != nil {
		c.enabled = u.newName("if")
		c.declare("const int %s = %s ? 1 : 0;", c.enabled, strings.Join(conditions, " && "))
	}
	if d.has("async") {
		c.async = cmp.Or(d.clause("async").value(), strconv.Itoa(openacc.DefaultQueue))
	}
	if d.has("async") && u.options.Synchronous {
		c.awaited = u.newName("queue")
		c.declare("const int %s __attribute__((cleanup(__ferry_acc_await))) = (int)(%s);", c.awaited, c.async)
		c.async = c.awaited
	}
	for _, cl := range d.clauses {
		if cl.name == "finalize" || cl.name == "if_present" {
			c.flags = append(c.flags, cl.name)
		}
		for _, v := range cl.variables {
			if action := openacc.Actions[cl.name]; action != "" {
				c.addVariable(v, action)
			}
		}
	}
	c.joinMembers()
	return c
}

func (c *call) declare(format string, arguments ...any) {
	c.declarations = append(c.declarations, fmt.Sprintf(format, arguments...))
}

// guarded keeps an expression from being evaluated when the directive's condition is false.
func (c *call) guarded(expression string) string {
	if c.enabled == "" {
		return expression
	}
	return fmt.Sprintf("(%s ? %s : 0)", c.enabled, expression)
}

// isPointer returns a constant expression that tells a pointer from anything else, arrays included.
func (u *unit) isPointer(expression string) string {
	if u.options.CPlusPlus {
		return fmt.Sprintf("__is_pointer(__typeof__(%s))", expression)
	}
	return fmt.Sprintf("(__builtin_classify_type(%[1]s) == 5 && __builtin_types_compatible_p(__typeof__(%[1]s), __typeof__((void)0, %[1]s)))", expression)
}

func addressOf(expression string) string {
	return "(const volatile void *)__builtin_addressof(" + expression + ")"
}

// item is the initialiser of a struct __ferry_acc_item.
type item struct {
	action, flags, name, address, size, pointer, ranges string
	rank                                                int
}

func (c *call) add(i item) {
	c.items = append(c.items, fmt.Sprintf("{__ferry_acc_%s, %s, %s, %s, %s, %s, %s, %d, 0}", i.action, cmp.Or(i.flags, "0"),
		c.describe(c.directive, i.name), c.guarded(i.address), cmp.Or(i.size, "0"), c.guarded(cmp.Or(i.pointer, "(void *)0")), cmp.Or(i.ranges, "0"), i.rank))
}

// describe returns the name of a list item in the form that clang gives OpenMP's.
func (u *unit) describe(d *directive, name string) string {
	t := u.tokens[d.index]
	return cString(fmt.Sprintf(";%s;%s;%d;1;;", name, t.file.name, t.line))
}

func (c *call) addVariable(v *variable, action string, flags ...string) {
	if v.clause.modifier == "zero" {
		flags = append(flags, "__ferry_acc_zero")
	}
	if action == "copy" && v.isPlain() && c.isReadOnly(v.symbol) && (len(v.dimensions) < 2 || !v.symbol.nested) {
		action = "copyin"
	}
	i := item{action: action, name: v.text, rank: len(v.dimensions)}
	switch {
	case action == "attach" || action == "detach":
		c.assert(c.isPointer(v.text), fmt.Sprintf("'%s' in '%s' must be a pointer", v.text, action))
		i.address, i.rank = addressOf(v.text), 0
	case v.text == "this":
		i.address, i.size = "this", "sizeof(*this)"
	case i.rank == 0:
		i.address, i.size = addressOf(v.text), "sizeof("+v.text+")"
		flags = append(flags, "("+c.isPointer(v.text)+" ? __ferry_acc_is_pointer : 0)")
	default:
		i.address, i.ranges = addressOf("("+v.base+")[0]"), c.declareRanges(v)
		if !v.temporary {
			i.pointer = fmt.Sprintf("(%s ? %s : 0)", c.isPointer(v.base), addressOf(v.base))
		}
	}
	i.flags = strings.Join(flags, " | ")
	c.add(i)
}

func (c *call) assert(condition, message string) {
	c.declare("_Static_assert(%s, %s);", condition, cString(message))
}

func (c *call) declareRanges(v *variable) string {
	var ranges []string
	v.ranges = c.newName("ranges")
	outer := "(" + v.base + ")"
	for n, dim := range v.dimensions {
		element, length := outer+"[0]", dim.length
		if length == "" {
			if n == 0 && v.isPlain() && v.symbol.shape == pointer && v.symbol.bound == "" {
				c.failIn(c.directive, v.at, "'%s' is a pointer, so its section needs a length", v.base)
			}
			length = fmt.Sprintf("sizeof(%s) / sizeof(%s) - (%s)", outer, element, dim.lower)
			if n == 0 && v.isPlain() && v.symbol.bound != "" {
				length = fmt.Sprintf("(%s) - (%s)", v.symbol.bound, dim.lower)
			} else {
				c.assert("!"+c.isPointer(outer), fmt.Sprintf("'%s' is a section of a pointer, so it needs a length", v.text))
			}
		}
		ranges = append(ranges, fmt.Sprintf("{%s, %s, sizeof(%s), %s}",
			c.guarded("(long)("+dim.lower+")"), c.guarded("(long)("+length+")"), element, c.isPointer(element)))
		outer = element
	}
	c.declare("const struct __ferry_acc_range %s[] = {%s};", v.ranges, strings.Join(ranges, ", "))
	return v.ranges
}

// addImplicit adds an object that no clause names, if the constant condition holds.
func (c *call) addImplicit(action, object, condition string) {
	c.add(item{
		action: action, flags: "__ferry_acc_implicit", name: object,
		address: fmt.Sprintf("(%s ? %s : 0)", condition, addressOf(object)), size: "sizeof(" + object + ")",
	})
}

// joinMembers keeps members of one struct that the directive maps at their distances from each other.
func (c *call) joinMembers() {
	if c.kind != "data" && c.kind != "compute" && c.kind != "enter" {
		return
	}
	var owners []string
	inside := map[string][]string{}
	for _, v := range c.directive.variables("copy", "copyin", "copyout", "create") {
		if owner := v.owner(); owner != "" {
			isInside := "1"
			if len(v.dimensions) > 0 {
				isInside = "!" + c.isPointer(v.base)
			}
			if inside[owner] = append(inside[owner], isInside); len(inside[owner]) == 2 {
				owners = append(owners, owner)
			}
		}
	}
	for _, owner := range owners {
		c.addImplicit("create", owner, "("+strings.Join(inside[owner], " + ")+" > 1)")
	}
}

// site declares the directive's source location, and returns its address.
func (u *unit) site(d *directive) (declaration, address string) {
	t, name := u.tokens[d.index], u.newName("site")
	source := cString(fmt.Sprintf(";%s;%s;%d;1;;", t.file.name, u.current.name, t.line))
	return fmt.Sprintf("static const struct __ferry_acc_site %s = {{0}, %s};", name, source), "&" + name
}

// waits declares the queues that the directive waits for.
func (c *call) waits() (list string, count int) {
	var queues []string
	for _, cl := range c.directive.clauses {
		if cl.name != "wait" {
			continue
		}
		if len(cl.arguments) == 0 {
			c.flags = append(c.flags, "wait_all")
		}
		if cl.device != "" {
			c.flags, c.deviceNumber = append(c.flags, "has_number"), cl.device
		}
		for _, a := range cl.arguments {
			queues = append(queues, "(int)("+a.text+")")
		}
	}
	if queues == nil {
		return "0", 0
	}
	list = c.newName("waits")
	c.declare("const int %s[] = {%s};", list, strings.Join(queues, ", "))
	return list, len(queues)
}

func (c *call) text(attribute string) string {
	waits, waitCount := c.waits()
	items := "0"
	if c.items != nil {
		items = c.name + "_items"
		c.declare("struct __ferry_acc_item %s[] = {%s};", items, strings.Join(c.items, ", "))
	}
	site, address := c.site(c.directive)
	number := func(expression string) string { return "(int)(" + cmp.Or(expression, "0") + ")" }
	return fmt.Sprintf("%s struct __ferry_acc_directive %s%s = {%s, __ferry_acc_%s, %s, %s, %s, %s, %s, %d, %d, %s, %s, %s, %s, 0, 0};",
		strings.Join(append(c.declarations, site), " "), c.name, attribute, address, c.kind,
		strings.Join(slices.Insert(c.flags, 0, "0"), " | __ferry_acc_"), cmp.Or(c.enabled, "1"), number(c.async),
		items, waits, len(c.items), waitCount, number(c.deviceType), number(c.deviceNumber), number(c.gangs), number(c.threads))
}

// begin returns code that starts a region, which ends with the enclosing block.
func (c *call) begin() string {
	code := fmt.Sprintf("%s __ferry_acc_begin(&%s);", c.text(" __attribute__((cleanup(__ferry_acc_end)))"), c.name)
	if c.awaited != "" && c.kind == "data" { // Its region is host code.
		code += fmt.Sprintf(" __ferry_acc_await(&%s);", c.awaited)
	}
	return code
}

// execute returns the statement for a directive that has no region.
func (c *call) execute() string {
	return fmt.Sprintf("{ %s __ferry_acc_execute(&%s); }", c.text(""), c.name)
}
