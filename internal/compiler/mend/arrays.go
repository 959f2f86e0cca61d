package mend

import (
	"fmt"
	"regexp"
	"strings"

	"ferry/internal/compiler/ir"
)

// Flang reduces an array, or an allocatable scalar, through its descriptor. The functions that it writes to
// move such a variable between threads and teams are mended here.

var (
	listEntry      = regexp.MustCompile(`^getelementptr inbounds \[\d+ x ptr\], ptr \S+, i64 0, i64 (\d+)`)
	descriptorBase = regexp.MustCompile(`^getelementptr (\{ ptr, i64, i32, i8, .*\}), ptr (\S+), i32 0, i32 0$`)
	recordBytes    = regexp.MustCompile(`i32 \d+(, i32 \d+ \}, ptr )`)
	recordType     = regexp.MustCompile(`%struct\._globalized_locals_ty[.\d]*`)
)

func sizeOf(kind, as string) string {
	return fmt.Sprintf("%s ptrtoint (ptr getelementptr (%s, ptr null, i32 1) to %[1]s)", as, kind)
}

// mendReducedArrays completes the descriptors of other threads' arrays, of which flang sets only the address.
// And where it would take another thread's array by keeping the address of a local copy, it has the elements copied.
func (m *module) mendReducedArrays(f *ir.Function) {
	var ownList string
	switch {
	case strings.HasPrefix(f.Name, "@_omp_reduction_shuffle_and_reduce_func"):
		ownList = f.Parameters()[0].Value()
	case strings.HasPrefix(f.Name, "@_omp_reduction_list_to_global_reduce_func"), strings.HasPrefix(f.Name, "@_omp_reduction_global_to_list_reduce_func"):
		ownList = f.Parameters()[2].Value()
	default:
		return
	}
	flow := m.flowOf(f)
	var body []string
	var entry string
	arrayTypes := map[string]ir.Operand{} // by entry
	for i, line := range f.Body {
		result, instruction := ir.Result(line)
		address, value := access(instruction)
		name := fmt.Sprintf("%%ferry.array.%d", i)
		if parts := listEntry.FindStringSubmatch(instruction); parts != nil {
			entry = parts[1]
		} else if parts := descriptorBase.FindStringSubmatch(instruction); parts != nil && len(flow.stores(result)) == 1 {
			arrayTypes[entry], _ = storage(flow.definitions[flow.origin(flow.stores(result)[0])])
			body = append(body,
				fmt.Sprintf("  %s.entry = getelementptr ptr, ptr %s, i64 %s", name, ownList, entry),
				fmt.Sprintf("  %s.own = load ptr, ptr %[1]s.entry", name),
				fmt.Sprintf("  %s = load %s, ptr %[1]s.own", name, parts[1]),
				fmt.Sprintf("  store %s %s, ptr %s", parts[1], name, parts[2]))
		} else if kind := arrayTypes[entry]; kind != "" && strings.HasPrefix(flow.definitions[value], "load ptr") {
			m.Declare("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")
			body = append(body, fmt.Sprintf("  %s = load ptr, ptr %s", name, address))
			line = fmt.Sprintf("  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, %s, i1 false)", name, value, sizeOf(string(kind), "i64"))
		}
		body = append(body, line)
	}
	f.Body = body
	delete(m.flows, f)
}

// sizeRecords tells the host how large a team's record is. Flang counts an array there as a pointer.
func (k *kernel) sizeRecords() {
	const storeInRecord = 7
	for _, f := range k.parts {
		for _, call := range f.Calls("@__kmpc_nvptx_teams_reduce") {
			store := k.Function(call.Arguments[storeInRecord].Value())
			if kind := recordType.FindString(strings.Join(store.Body, "\n")); kind != "" {
				k.Outside[k.environment] = recordBytes.ReplaceAllString(k.Outside[k.environment], sizeOf(kind, "i32")+"$1")
			}
		}
	}
}
