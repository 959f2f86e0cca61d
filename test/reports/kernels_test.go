package reports

import (
	"path/filepath"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

func TestKernelFaults(t *testing.T) {
	play(t, "kernels.c", []scenario{
		{
			name: "member", devices: withOwnMemory, never: []string{"grid.id"}, exact: []string{"wrote", "{member_access}"},
			texts: []string{"error: host-pointer: the kernel at {member} in member", "grid.cells holds", "grid: 24 bytes", "fix: add map(grid.cells[0:<length>])"},
		},
		{name: "argument", devices: withOwnMemory, texts: []string{"host-pointer", "{argument}", "weights holds", "add map(weights[0:<length>])"}, exact: []string{" read "}},
		{name: "claimed", devices: withOwnMemory, texts: []string{"host-pointer", "{claimed}", "counts holds", "is_device_ptr"}},
		{name: "deep", devices: withOwnMemory, texts: []string{"host-pointer", "{deep}", "mesh.fine->faces[2].cells holds", "mapped at {deep_mapped}"}},
		{name: "unattached", devices: withOwnMemory, texts: []string{"grids[40].cells was never attached", "{unattached_mapped}"}, never: []string{"grids[41]"}},
		{name: "some_members", devices: withOwnMemory, texts: []string{"part.cells holds", "part was mapped at {some_members}"}},
		{name: "one_of_two", devices: withOwnMemory, texts: []string{"{one_of_two}", "table->values holds"}, never: []string{"keys"}},
		{name: "short_mapper", devices: withOwnMemory, texts: []string{"{short_mapper}", "index.values holds"}, never: []string{"keys"}},
		{name: "global", devices: withOwnMemory, texts: []string{"{global}", "table holds", "declared on the device"}},
		{name: "null_member", texts: []string{"{null_member}", "suspect: grid.cells is null"}, exact: []string{"null-pointer", "{null_access}"}, never: []string{"grid.id"}},
		{name: "far_index", devices: []string{"cpu"}, texts: []string{"out-of-bounds", "{far_index}", "256.0 MiB past the end", "values[67108864]"}},
		{name: "far_index", devices: []string{"cuda"}, texts: []string{"bad-address", "{far_index}", "values[0:1000]: 4000 bytes", "ferry check"}},
		{name: "trap", texts: []string{"kernel-fault: the kernel at {trap}"}},
		{name: "late_access", texts: []string{"the kernel at {late}", "grid.cells is null"}},
		{name: "late_trap", texts: []string{"the kernel at {late}"}},
		{name: "crowd", texts: []string{"the kernel at {crowd}", "grid.cells is null"}},
		{name: "bystanders", devices: withOwnMemory, texts: []string{"host-pointer", "{bystanders}", "grid.cells holds"}},
		{name: "deferred", devices: withOwnMemory, texts: []string{"host-pointer", "{deferred}", "grid.cells holds"}},
	})
}

func TestMembersOfClasses(t *testing.T) {
	play(t, "classes.cpp", []scenario{
		{name: "method", devices: withOwnMemory, texts: []string{"{method} in heat::Solver<double>::step", "this->values holds"}},
		{name: "implicit_this", devices: withOwnMemory, texts: []string{"{implicit_this}", "this->slots holds"}},
		{name: "virtual_call", devices: withOwnMemory, texts: []string{"{virtual_call}", "*shape has virtual functions"}},
		{name: "instance", devices: withOwnMemory, texts: []string{"{instance} in heat::fill<Harmful>", "pair.slots holds"}},
		{name: "vector", devices: withOwnMemory, texts: []string{"particles.position[1].data() holds", "std::vector"}, exact: []string{"{vector_access}"}, never: []string{"_M_"}},
		{name: "owner", devices: withOwnMemory, texts: []string{"model->state.get() holds", "std::unique_ptr"}},
		// In code for a GPU, clang itself points a lambda's captures at the device.
		{name: "part_of_this", devices: []string{"isolated"}, texts: []string{"host-pointer", "{part_of_this}", "weighted.this holds", "add map(this[0:1])"}},
		{name: "captured_reference", devices: []string{"isolated"}, texts: []string{"what add.total refers to", "capture it by value"}},
		{name: "lambda", devices: withOwnMemory, texts: []string{"closure.body.hits holds", "a lambda's copy"}},
	})
}

// NVIDIA's driver names neither the address nor the kernel.
func TestAFaultWithNoAddressGetsSuspects(t *testing.T) {
	t.Parallel()
	program, driver := onStandIn(t, "kernels.c"), standin.Driver{Fail: "cuLaunchKernel:1", Error: 700}
	for name, texts := range map[string][]string{
		"member":      {"host-pointer: the kernel at {member}", "probably", "CUDA_ERROR_ILLEGAL_ADDRESS", "suspect: grid.cells holds"},
		"argument":    {"host-pointer: the kernel at {argument}", "suspect: weights holds"},
		"null_member": {"bad-address: the kernel at {null_member}", "suspect: grid.cells is null"},
		"far_index":   {"bad-address: the kernel at {far_index}", "no pointer that it can reach looks wrong", "ferry check"},
	} {
		wantReport(t, driver.Run(t, command(program, name)), resolve(t, "kernels.c", texts)...)
	}
}

func TestAFaultAmongQueuedKernelsNamesThemAll(t *testing.T) {
	t.Parallel()
	result := standin.Driver{Fail: "cuLaunchKernel:2", Error: 700}.Run(t, command(onStandIn(t, "kernels.c"), "deferred"))
	wantReport(t, result, resolve(t, "kernels.c", []string{
		"one of 2 kernels in flight", "in flight: the kernel at {deferred_first}", "it is reached from the kernel at {deferred}",
	})...)
}

func TestWithoutDebugInformationAReportGivesOffsets(t *testing.T) {
	t.Parallel()
	needCPU(t)
	result := harness.Run(t, "isolated", command(compile(t, "kernels.c", "-g0"), "member"))
	wantReport(t, result, "host-pointer: the kernel at line 13 in member", "the member at offset 16 of the variable at 0x", "build with -g")
}

func TestAnOpenACCProgramGetsItsOwnClauses(t *testing.T) {
	t.Parallel()
	needCPU(t)
	program := filepath.Join(t.TempDir(), "openacc")
	harness.Ferry(t, harness.Command{Argv: []string{"cc", "-g", "-fopenacc", "testdata/openacc.c", "-o", program}}).WantSuccess(t)
	texts := resolve(t, "openacc.c", []string{"{openacc} in main", "fix: add copy(grid.cells[0:<length>])"})
	wantReport(t, harness.Run(t, "isolated", command(program, "")), texts...)
}

func TestAStackOverflowIsNamed(t *testing.T) {
	t.Parallel()
	needCPU(t)
	program := compile(t, "stack.c", "-O0")
	for _, name := range []string{"large_local", "recursion"} {
		texts := resolve(t, "stack.c", []string{"kernel-fault: the kernel at {" + name + "} in " + name + " overflowed its stack"})
		wantReport(t, harness.Run(t, "isolated", command(program, name)), texts...)
	}
}
