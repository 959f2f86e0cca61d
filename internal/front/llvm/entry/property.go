package entry

import (
	"ferry/internal/core/offload"
)

// interopCode is an omp_interop_rc_t. The code for a property of another type names that type.
type interopCode int

// The values of an interopCode (OpenMP 5.2, section 18.12).
const (
	interopNoValue interopCode = 1 - iota
	interopSuccess
	interopEmpty
	interopOutOfRange
	interopInt
	interopPointer
	interopText
	interopOther
)

func (c interopCode) String() string {
	return map[interopCode]string{
		interopNoValue: "the property has no value here", interopSuccess: "success",
		interopEmpty: "the object is omp_interop_none", interopOutOfRange: "there is no such property",
		interopInt: "the property is an integer", interopPointer: "the property is a pointer",
		interopText: "the property is a string", interopOther: "another error",
	}[c]
}

// property is one fact about an interop object.
type property struct {
	Name, CType string
	Number      uintptr
	Text        string
	kind        interopCode
}

// describe returns the property with an omp_interop_property_t, or the zero value.
func describe(i *offload.Interop, id int) property {
	if i == nil {
		return property{}
	}
	n := &i.Native
	all := []property{
		{Name: "fr_id", CType: "int", Number: uintptr(n.RuntimeID), kind: interopInt},
		{Name: "fr_name", CType: "const char *", Text: n.Runtime, kind: interopText},
		{Name: "vendor", CType: "int", Number: uintptr(n.VendorID), kind: interopInt},
		{Name: "vendor_name", CType: "const char *", Text: n.Vendor, kind: interopText},
		{Name: "device_num", CType: "int", Number: uintptr(i.Device.Number), kind: interopInt},
		{Name: "platform", kind: interopNoValue},
		{Name: "device", CType: "void *", Number: n.Device, kind: interopPointer},
		{Name: "device_context", CType: "void *", Number: n.Context, kind: interopPointer},
		{Name: "targetsync", CType: "void *", Number: n.Queue, kind: interopPointer},
	}
	if id >= 0 || -id > len(all) {
		return property{}
	}
	return all[-id-1]
}

// propertyOf returns a property if it has the wanted type, and otherwise says why not.
func propertyOf(i *offload.Interop, id int, wanted interopCode) (property, interopCode) {
	switch p := describe(i, id); {
	case i == nil:
		return property{}, interopEmpty
	case p.Name == "":
		return property{}, interopOutOfRange
	case p.kind == interopPointer && i.Native.RuntimeID == 0:
		return property{}, interopNoValue
	case p.kind == wanted || p.Name == "device" && wanted == interopInt: // a CUdevice is an integer
		return p, interopSuccess
	default:
		return property{}, p.kind
	}
}
