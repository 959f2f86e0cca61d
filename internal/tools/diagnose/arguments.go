package diagnose

import (
	"fmt"

	"ferry/internal/abi"
	"ferry/internal/core/offload"
)

const argumentsShown = 12

// addArguments lists what a launched kernel was given.
func (r *Report) addArguments(k *offload.Activity, blocks []block, amongKernels bool) {
	var lines []string
	for i, item := range k.Items[:len(k.Places)] {
		isUnnamedValue := item.Type.Has(abi.Literal) && item.Name.Variable().Expression == "" && k.Site.Location().File != ""
		if item.Type.Has(abi.KernelParameter) && !isUnnamedValue {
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
		if item.Type.Has(abi.Private) {
			return fmt.Sprintf("a private copy of %s, at %v", bytesOf(m.Size()), m.Device)
		}
		return fmt.Sprintf("%s at %v (host %v), %s", bytesOf(m.Size()), m.Device, m.Begin, provenance(&m.Mapping))
	}
	if b, found := holder(blocks, abi.DeviceAddr(item.Begin)); found {
		return fmt.Sprintf("%v, in %v", item.Begin, b)
	}
	switch {
	case !item.Type.Has(abi.Literal):
		return fmt.Sprintf("%v, not mapped", item.Begin)
	case item.Size > 0 && item.Size < abi.PointerSize: // the rest of the word is whatever the stack held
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
