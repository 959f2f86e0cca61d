package acc

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// Most of the library's routines are the runtime's C functions. Those that take an array are translated here, as
// directives are, so that reports can name the array and the line.

//go:embed openacc_lib.h
var boundRoutines string

// dataRoutine is a routine that acts like one clause.
type dataRoutine struct{ kind, action string }

var dataRoutines = map[string]dataRoutine{
	"copyin": {"enter", "copyin"}, "pcopyin": {"enter", "copyin"}, "present_or_copyin": {"enter", "copyin"},
	"create": {"enter", "create"}, "pcreate": {"enter", "create"}, "present_or_create": {"enter", "create"},
	"copyout": {"exit", "copyout"}, "copyout_finalize": {"exit", "copyout"}, "delete": {"exit", "delete"}, "delete_finalize": {"exit", "delete"},
	"update_device": {"update", "device"}, "update_self": {"update", "self"},
	"attach": {"enter", "attach"}, "detach": {"exit", "detach"}, "detach_finalize": {"exit", "detach"},
}

// Header returns the text of openacc_lib.h, which is valid in free and fixed form.
func Header() string {
	var text strings.Builder
	line := func(format string, arguments ...any) { fmt.Fprintf(&text, "      "+format+"\n", arguments...) }
	// Each has a form for an array alone, and one for each kind of a length in bytes.
	generic := func(name, procedure, async string) {
		line("interface %s", name)
		for _, kind := range []int{0, 4, 8} {
			line("%s %s_%d(data_arg%s%s)", procedure, name, kind, strings.Repeat(",bytes", min(kind, 1)), async)
			if line("type(*),dimension(..) :: data_arg"); kind > 0 {
				line("integer(%d),value :: bytes", kind)
			}
			if async != "" {
				line("integer(4),value :: async_arg")
			}
			line("end")
		}
		line("end interface")
	}
	for _, name := range slices.Sorted(maps.Keys(dataRoutines)) {
		generic("acc_"+name, "subroutine", "")
		generic("acc_"+name+"_async", "subroutine", ",async_arg")
	}
	generic("acc_is_present", "logical(4) function", "")
	return boundRoutines + text.String()
}

// ModuleSource is that of the openacc module.
const ModuleSource = "module openacc\ninclude 'openacc_lib.h'\nend module\n"

var specificName = regexp.MustCompile(`^_QPacc_(\w+?)(_async)?_([048])$`)

func (f *function) translateLibraryCalls() {
	for _, call := range f.op.Find("fir.call") {
		name := call.Text("callee")
		parts := specificName.FindStringSubmatch(name)
		switch {
		case name == "acc_on_device" && f.options.Device != "":
			f.translateOnDevice(call)
		case name == "_QPacc_get_property_text":
			f.translateProperty(call)
		case parts != nil && parts[1] == "is_present":
			f.translateIsPresent(call)
		case parts != nil && dataRoutines[parts[1]].kind != "":
			f.translateDataRoutine(call, parts[1], parts[2] != "", parts[3] != "0")
		default:
			continue
		}
		call.Remove()
	}
}

func (f *function) replaceResult(call *op, v *value) {
	mlir.Substitution{call.Result(): fir.Before(call).Convert(call.Result().Type, v)}.Apply(call.Parent())
}

func (f *function) translateOnDevice(call *op) {
	b := fir.Before(call)
	is := func(name string) *value {
		return b.Compare(call.Operands[0], fir.Equal, b.Constant(fir.Int, openacc.DeviceType(name)))
	}
	f.replaceResult(call, b.Arith("ori", is("not_host"), is(f.options.Device)))
}

// actualArgument returns the item that a box of assumed rank was made from.
func (f *function) actualArgument(call *op) *item {
	entity := call.Operands[0]
	for entity.Op.Is("fir.convert") || entity.Op.Is("fir.rebox") && len(entity.Op.Segments()[2]) == 0 {
		entity = entity.Op.Operands[0]
	}
	if entity.Op.Is("fir.load") {
		entity = entity.Op.Operands[0]
	}
	i := &item{at: call, entity: entity, text: "the argument"}
	if p := f.placeOf(entity); p.variable != nil {
		i.text = p.variable.name + strings.ReplaceAll(p.components, " ", "")
	}
	return i
}

func (f *function) translateDataRoutine(call *op, name string, isAsync, hasLength bool) {
	if enclosing(call, computeConstructs...) != nil {
		f.fail(call, "'acc_%s' cannot be called inside a compute construct", name)
	}
	routine, i := dataRoutines[name], f.actualArgument(call)
	c := f.newCall(call, routine.kind)
	if c.flagIf(strings.HasSuffix(name, "_finalize"), "finalize"); isAsync {
		c.async = call.Operands[len(call.Operands)-1]
	}
	if hasLength {
		c.add(entry{action: routine.action, at: call, name: i.text, address: c.b.Address(c.b.BoxOf(i.entity)), size: call.Operands[1]})
	} else {
		c.addItem(i, routine.action)
	}
	c.finish("execute")
}

func (f *function) translateIsPresent(call *op) {
	b, i := fir.Before(call), f.actualArgument(call)
	if fir.TypeOf(i.entity).AssumedRank {
		f.fail(call, "'acc_is_present' cannot take '%s', which has assumed rank", i.text)
		return
	}
	view := b.View(i.entity)
	offset, size := view.Span(b)
	size = b.Convert(fir.Long, cmp.Or(operand(call.Operands[1:]), size))
	answer := f.Call(b, "acc_is_present", fir.Int, b.Offset(view.Base, offset), size).Result()
	f.replaceResult(call, b.Compare(answer, fir.Unequal, b.Constant(fir.Int, 0)))
}

func (f *function) translateProperty(call *op) {
	b, character := fir.Before(call), fir.Reference("!fir.char<1,?>")
	text := f.Call(b, "acc_get_property_string", character, call.Operands[0], call.Operands[1], call.Operands[2]).Result()
	isNull := b.Compare(b.Convert(fir.Index, text), fir.Equal, b.Index(0))
	text = b.Select(isNull, b.Convert(character, f.Text(b, "")), text)
	length := f.Call(b, "strlen", fir.Long, text).Result()
	b.Op("hlfir.assign", b.Value("fir.emboxchar", call.Operands[3].Type, text, length), call.Operands[3])
}
