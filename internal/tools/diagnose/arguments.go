package diagnose

import (
	"fmt"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
)

const argumentsShown = 12

// addArguments lists what a launched kernel was given.
func (r *Report) addArguments(k *offload.Activity, blocks []block, amongKernels bool) {
	var lines []string
	for i, item := range k.Items[:len(k.Places)] {
		isUnnamedValue := item.Type.Has(request.Literal) && debuginfo.VariableOf(item.Name).Expression == "" && debuginfo.Locate(k.Site).File != ""
		if item.Type.Has(request.KernelParameter) && !isUnnamedValue {
			lines = append(lines, argumentName(k, i)+": "+describeArgument(k, i, blocks))
		}
	}
	if len(lines) == 0 {
		return
	}
	if amongKernels {
		r.add("arguments of the first:")
	} else {
		r.add("arguments:")
	}
	r.addSome(lines, argumentsShown, "  ")
}

func describeArgument(k *offload.Activity, i int, blocks []block) string {
	item := &k.Items[i]
	if k.Places[i] >= 0 {
		m := &k.Mappings[k.Places[i]]
		if item.Type.Has(request.Private) {
			return fmt.Sprintf("a private copy of %s, at %v", Bytes(m.Size()), m.Device)
		}
		return fmt.Sprintf("%s at %v (host %v), %s", Bytes(m.Size()), m.Device, m.Begin, provenance(&m.Mapping))
	}
	if b, found := holder(blocks, addr.Device(item.Begin)); found {
		return fmt.Sprintf("%v, in %v", item.Begin, b)
	}
	switch {
	case !item.Type.Has(request.Literal):
		return fmt.Sprintf("%v, not mapped", item.Begin)
	case item.Size > 0 && item.Size < addr.PointerSize: // the rest of the word is whatever the stack held
		return "the value " + valueOf(uint64(item.Base)&(1<<(8*item.Size)-1))
	}
	return "the value " + valueOf(uint64(item.Base))
}

// valueOf writes bits whose type is unknown: what is not a modest integer may be a float or an address.
func valueOf(bits uint64) string {
	if bits < 1<<29 {
		return fmt.Sprint(bits)
	}
	return fmt.Sprintf("%#x", bits)
}
