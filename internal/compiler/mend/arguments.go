package mend

import (
	"fmt"
	"slices"

	"ferry/internal/compiler/ir"
)

// addWrappers gives each region the function through which workers enter it, if it has none.
func (k *kernel) addWrappers() {
	for _, r := range k.regionsIn(k.serial...) {
		if r.Arguments[regionWrapper].Value() != "null" {
			continue
		}
		k.Declare("declare void @__kmpc_get_shared_variables(ptr)")
		name := fmt.Sprintf("@ferry.wrapper.%d", len(k.Functions))
		start := []string{
			"  %list.slot = " + k.alloca("ptr"),
			"  %number.slot = " + k.alloca("i32"),
			"  %list.address = " + k.flat("%list.slot"),
			"  %number = " + k.flat("%number.slot"),
			"  store i32 0, ptr %number",
			"  call void @__kmpc_get_shared_variables(ptr %list.address)",
			"  %list = load ptr, ptr %list.address",
		}
		k.Define("define internal void "+name+"(i16 zeroext %level, i32 %thread) convergent nounwind {", append(start, callFromList(r.body)...)...)
		r.Arguments[regionWrapper] = ir.Operand("ptr " + name)
		r.in.Body[r.at] = r.String()
	}
}

// mostArguments is how many the runtime can pass to a region's body.
const mostArguments = 32

// passLists gives a region a body that takes the list of its arguments, unless the runtime can call its own.
// The runtime passes a few pointers, and LLVM's AMD back end loses track of a call that has the wrong types.
func (m *module) passLists(f *ir.Function) {
	for _, r := range m.regionsIn(f) {
		if p := r.body.Parameters(); len(p) > 2+mostArguments || slices.ContainsFunc(p, func(o ir.Operand) bool { return o.Type() != "ptr" }) {
			name := fmt.Sprintf("@ferry.body.%d", len(m.Functions))
			m.Define("define internal void "+name+"(ptr %number, ptr %bound, ptr %list) alwaysinline convergent nounwind {", callFromList(r.body)...)
			r.Arguments[regionBody] = ir.Operand("ptr " + name)
			r.flag(takesList)
		}
	}
}

// callFromList returns the end of a function that calls a region's body with %number and the words at %list.
func callFromList(body *ir.Function) (lines []string) {
	arguments := []ir.Operand{"ptr %number", "ptr %number"}
	parameters := body.Parameters()
	for i, p := range parameters[min(len(arguments), len(parameters)):] {
		lines = append(lines,
			fmt.Sprintf("  %%at.%d = getelementptr ptr, ptr %%list, i64 %d", i, i),
			fmt.Sprintf("  %%word.%d = load %s, ptr %%at.%d", i, p.Type(), i))
		arguments = append(arguments, ir.Operand(fmt.Sprintf("%s %%word.%d", p.Type(), i)))
	}
	return append(lines, fmt.Sprintf("  call void %s(%s)", body.Name, ir.Join(arguments)), "  ret void")
}

// flat returns the instruction that makes an ordinary pointer of one to the stack.
func (m *module) flat(pointer string) string {
	if m.NVIDIA {
		return "getelementptr i8, ptr " + pointer + ", i64 0"
	}
	return "addrspacecast ptr addrspace(5) " + pointer + " to ptr"
}
