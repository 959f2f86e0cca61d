package acc

import (
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// operandsOf names the groups of each directive's operands, as flang 22's dialect has them.
var operandsOf = map[string][]string{
	"acc.parallel":      strings.Fields("asyncOperands waitOperands numGangs numWorkers vectorLength if self reduction private firstprivate data"),
	"acc.kernels":       strings.Fields("asyncOperands waitOperands numGangs numWorkers vectorLength if self reduction private firstprivate data"),
	"acc.serial":        strings.Fields("asyncOperands waitOperands if self reduction private firstprivate data"),
	"acc.loop":          strings.Fields("first last step gangOperands workerNumOperands vectorOperands tileOperands cache private firstprivate reduction"),
	"acc.data":          strings.Fields("if asyncOperands waitOperands data"),
	"acc.update":        strings.Fields("if asyncOperands waitOperands data"),
	"acc.enter_data":    strings.Fields("if asyncOperands devnum waitOperands data"),
	"acc.exit_data":     strings.Fields("if asyncOperands devnum waitOperands data"),
	"acc.host_data":     strings.Fields("if data"),
	"acc.wait":          strings.Fields("waitOperands asyncOperands devnum if"),
	"acc.set":           strings.Fields("defaultAsync devnum if"),
	"acc.init":          strings.Fields("devnum if"),
	"acc.shutdown":      strings.Fields("devnum if"),
	"acc.declare_enter": nil,
}

// operands returns one group of a directive's operands.
func operands(directive *op, name string) []*value {
	if i := slices.Index(operandsOf[directive.Name], name); i >= 0 {
		return directive.Segments()[i]
	}
	return nil
}

// operand returns the first of a group, or nil.
func operand(values []*value) *value {
	if len(values) == 0 {
		return nil
	}
	return values[0]
}

// word returns the name in an attribute such as "#acc.device_type<nvidia>" or "#acc<data_clause acc_copy>".
func word(attribute string) string {
	words := strings.Fields(mlir.Inside(attribute))
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// The device types of the clauses that follow no device_type, and device_type(*).
const general, anyDevice = "none", "star"

// clauses reads the clauses that can depend on the device's type.
type clauses struct {
	*op
	chosen string // The device_type whose clauses apply, or "" if the directive has none for the device.
}

func (u *unit) clausesOf(directive *op) clauses {
	c := clauses{op: directive}
	for _, text := range directive.Properties {
		for _, t := range deviceTypes(text) {
			if openacc.DeviceType(t) == openacc.DeviceType(u.options.DeviceType) {
				return clauses{directive, t}
			} else if t == anyDevice {
				c.chosen = t
			}
		}
	}
	return c
}

func deviceTypes(attribute string) (types []string) {
	if strings.HasPrefix(attribute, "[#acc.device_type") {
		for _, t := range mlir.Split(mlir.Inside(attribute)) {
			types = append(types, word(t))
		}
	}
	return types
}

// listsOf gives for each clause the attributes that list its device types, without operands and with them.
var listsOf = map[string][2]string{
	"async": {"asyncOnly", "asyncOperands"}, "wait": {"waitOnly", "waitOperands"},
	"num_gangs": {"", "numGangs"}, "num_workers": {"", "numWorkers"}, "vector_length": {"", "vectorLength"},
	"gang": {"gang", "gangOperands"}, "worker": {"worker", "workerNumOperands"}, "vector": {"vector", "vectorOperands"},
	"seq": {"seq"}, "auto": {"auto_"}, "independent": {"independent"}, "collapse": {"", "collapse"}, "tile": {"", "tileOperands"},
	"bind": {"", "bindIdName"}, "bind string": {"", "bindStrName"},
}

func (c clauses) isGiven(name, deviceType string) bool {
	lists := listsOf[name]
	return slices.Contains(slices.Concat(deviceTypes(c.Attribute(lists[0])), deviceTypes(c.Attribute(lists[1]+"DeviceType"))), deviceType)
}

// source returns the device type whose form of a clause applies, or "".
func (c clauses) source(name string) string {
	if c.isGiven(name, c.chosen) {
		return c.chosen
	}
	for other := range listsOf {
		if c.isGiven(other, c.chosen) && openacc.Replaces(other, name) {
			return ""
		}
	}
	if c.isGiven(name, general) {
		return general
	}
	return ""
}

func (c clauses) has(name string) bool { return c.source(name) != "" }

// places returns which of a clause's lists of arguments apply.
func (c clauses) places(name string) (found []int) {
	for i, t := range deviceTypes(c.Attribute(listsOf[name][1] + "DeviceType")) {
		if t == c.source(name) {
			found = append(found, i)
		}
	}
	return found
}

// span returns where one list of a clause's arguments is among its operands.
func (c clauses) span(name string, place int) (first, end int) {
	sizes := mlir.Integers(c.Attribute(listsOf[name][1] + "Segments"))
	if sizes == nil {
		return place, place + 1
	}
	for _, size := range sizes[:place] {
		first += size
	}
	return first, first + sizes[place]
}

// arguments returns the values of a clause.
func (c clauses) arguments(name string) (values []*value) {
	for _, place := range c.places(name) {
		first, end := c.span(name, place)
		values = append(values, operands(c.op, listsOf[name][1])[first:end]...)
	}
	return values
}

// entry returns what a clause's own attribute holds for the device, or "".
func (c clauses) entry(name string) string {
	for _, place := range c.places(name) {
		return mlir.Split(mlir.Inside(c.Attribute(listsOf[name][1])))[place]
	}
	return ""
}

// gangCount returns the argument of gang(num:), or nil.
func (c clauses) gangCount() *value {
	kinds := mlir.Split(mlir.Inside(c.Attribute("gangOperandsArgType")))
	for _, place := range c.places("gang") {
		for i, end := c.span("gang", place); i < end; i++ {
			if word(kinds[i]) == "Num" {
				return operands(c.op, "gangOperands")[i]
			}
		}
	}
	return nil
}

// queues is what a directive's async and wait clauses say.
type queues struct {
	isAsync, waitsForAll bool
	async, device        *value
	waits                []*value
}

func (c clauses) queues() queues {
	if slices.Contains(operandsOf[c.Name], "devnum") { // These directives have no device_type.
		q := queues{async: operand(operands(c.op, "asyncOperands")), device: operand(operands(c.op, "devnum")), waits: operands(c.op, "waitOperands")}
		q.isAsync, q.waitsForAll = q.async != nil || c.Has("async"), c.Has("wait") || c.Is("acc.wait") && len(q.waits) == 0
		return q
	}
	q := queues{isAsync: c.has("async"), async: operand(c.arguments("async"))}
	q.waitsForAll = slices.Contains(deviceTypes(c.Attribute("waitOnly")), c.source("wait"))
	for _, place := range c.places("wait") {
		first, end := c.span("wait", place)
		values := operands(c.op, "waitOperands")[first:end]
		if mlir.Split(mlir.Inside(c.Attribute("hasWaitDevnum")))[place] == "true" {
			q.device, values = values[0], values[1:]
		}
		q.waits = append(q.waits, values...)
	}
	return q
}

// item is an item in a clause's list.
type item struct {
	at     *op
	clause string
	zero   bool
	text   string // As the user wrote it.
	entity *value
	bounds []*op // The acc.bounds of a section.
}

var clauseNames = map[string]string{
	"copyin_readonly": "copyin", "declare_device_resident": "device_resident", "declare_link": "link",
	"update_host": "self", "update_self": "self", "update_device": "device",
}

func newItem(clause *op) *item {
	i := &item{at: clause, text: clause.Text("name"), entity: clause.Operands[0]}
	i.clause, i.zero = strings.CutSuffix(strings.TrimPrefix(word(clause.Attribute("dataClause")), "acc_"), "_zero")
	if name := clauseNames[i.clause]; name != "" {
		i.clause = name
	}
	for _, v := range clause.Operands {
		if v.Op.Is("acc.bounds") {
			i.bounds = append(i.bounds, v.Op)
		}
	}
	for i.entity.Op != nil && isOpenACC(i.entity.Op) {
		i.entity = i.entity.Op.Operands[0]
	}
	return i
}

// itemsOf returns the items of a directive's clauses, or of those with the given names.
func (f *function) itemsOf(directive *op, names ...string) (items []*item) {
	for _, v := range directive.Operands {
		// The copy that a reduction implies is left to the kernel, which does it in fewer steps.
		if v.Op != nil && v.Op.Has("dataClause") && (v.Op.Is("acc.reduction") || word(v.Op.Attribute("dataClause")) != "acc_reduction") {
			if i := newItem(v.Op); names == nil || slices.Contains(names, i.clause) {
				items = append(items, i)
			}
		}
	}
	return items
}
