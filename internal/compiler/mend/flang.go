package mend

import (
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/ir"
)

// mendFlang makes the changes that only flang's code needs, and that do not depend on its kernels.
func (m *module) mendFlang() {
	m.useVendorMath()
	for _, f := range m.Functions {
		declareLocalsFirst(f)
		m.initializePrivates(f)
		if !m.NVIDIA {
			m.takeTurns(f)
		}
		m.mendReducedArrays(f)
	}
}

var stackPointer = regexp.MustCompile(`ptr addrspace\(5\)( %[\w.]+)?`)

// flattenStackPointers has a kernel for AMD use ordinary pointers to its variables, so that those can leave the
// stack. Flang hands the stack's own kind, which are shorter, from one of the kernel's functions to another.
func (k *kernel) flattenStackPointers() {
	for _, f := range k.parts {
		flow := k.flowOf(f)
		flatten := func(pointer string) string {
			if flow.staysOnStack(ir.First(pointer, '%')) {
				return pointer
			}
			return strings.Replace(pointer, " addrspace(5)", "", 1)
		}
		var body []string
		for _, line := range f.Body {
			result, instruction := ir.Result(line)
			switch source := ir.First(instruction, '%'); {
			case strings.HasPrefix(instruction, "alloca ") && !flow.staysOnStack(result):
				slot := "%ferry.stack." + result[1:]
				body = append(body, "  "+slot+" = "+stackPointer.ReplaceAllString(instruction, "ptr"), "  "+result+" = "+k.flat(slot))
			case strings.HasPrefix(instruction, "addrspacecast ptr addrspace(5) ") && !flow.staysOnStack(source):
				body = append(body, "  "+result+" = getelementptr i8, ptr "+source+", i64 0")
			case strings.Contains(instruction, "@llvm.stack"):
				body = append(body, line)
			case !describesLocal(instruction):
				body = append(body, stackPointer.ReplaceAllStringFunc(line, flatten))
			}
		}
		f.Header, f.Body = stackPointer.ReplaceAllString(f.Header, "ptr$1"), body
		delete(k.flows, f)
	}
}

// staysOnStack reports whether a value is a variable whose address is only cast, read and written.
func (f *flow) staysOnStack(local string) bool {
	return strings.HasPrefix(f.definitions[local], "alloca ") && !slices.ContainsFunc(f.uses[local], func(line string) bool {
		_, instruction := ir.Result(line)
		address, _ := access(instruction)
		return address != local && !strings.HasPrefix(instruction, "addrspacecast ") && !describesLocal(instruction)
	})
}

const unseenKernelEnd = "@__ferry_end_kernel"

// hideFromOptimizer keeps the optimizer from changing a kernel's mode, its loop for workers, and whether it
// may nest regions, which it does only if it finds the kernel's end. It does not look into the bodies of
// flang's loops, and so would take a kernel with regions there to have none.
func (k *kernel) hideFromOptimizer() {
	if k.mode() == spmd && !k.mayNest() {
		return
	}
	k.Declare("declare void " + unseenKernelEnd + "()")
	for at, call := range k.entry.Calls(kernelEnd) {
		call.Callee = unseenKernelEnd
		k.entry.Body[at] = call.String()
	}
}

var startsNoRegion = regexp.MustCompile(`^@(llvm\.|__kmpc_|omp_|_FortranA|__ferry_|__nv_|__ocml_|malloc$|free$)`)

// mayNest reports whether a kernel may reach more than one parallel construct.
func (k *kernel) mayNest() bool {
	reached, regions := []*ir.Function{k.entry}, 0
	for i := 0; i < len(reached); i++ {
		for _, line := range reached[i].Body {
			_, instruction := ir.Result(line)
			if !strings.HasPrefix(instruction, "call ") {
				continue
			}
			call, isDirect := ir.ParseCall(line)
			if strings.HasPrefix(call.Callee, regionStart) {
				regions++
			}
			if regions > 1 || !isDirect || k.Function(call.Callee) == nil && !startsNoRegion.MatchString(call.Callee) {
				return true
			}
			for _, name := range ir.Names(instruction, '@') {
				if f := k.Function(name); f != nil && !slices.Contains(reached, f) {
					reached = append(reached, f)
				}
			}
		}
	}
	return false
}

// declareLocalsFirst moves each variable of a fixed size to the function's first block. Anywhere else, as in the
// code of a reduction or a private clause, it would take more of the stack each time, at a wrong address on AMD.
func declareLocalsFirst(f *ir.Function) {
	var body, moved []string
	renamed := map[string]string{} // LLVM wants numbered values in their order
	isFirstBlock := true
	for _, line := range f.Body {
		result, instruction := ir.Result(line)
		if _, count := storage(instruction); !isFirstBlock && strings.HasPrefix(instruction, "alloca ") && !strings.HasPrefix(count.Value(), "%") {
			moved, renamed[result] = append(moved, line), "%ferry.late."+result[1:]
			continue
		}
		body = append(body, line)
		isFirstBlock = isFirstBlock && !strings.HasPrefix(instruction, "br ") && !strings.HasPrefix(instruction, "switch ")
	}
	f.Body = body
	f.Prepend(moved...)
	f.Rename(renamed)
}
