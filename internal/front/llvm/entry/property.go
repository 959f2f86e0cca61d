package offload

// InteropCode is an omp_interop_rc_t. The code for a property of another type names that type.
type InteropCode int

// The values of an InteropCode (OpenMP 5.2, section 18.12).
const (
	InteropNoValue InteropCode = 1 - iota
	InteropSuccess
	InteropEmpty
	InteropOutOfRange
	InteropInt
	InteropPointer
	InteropText
	InteropOther
)

func (c InteropCode) String() string {
	return map[InteropCode]string{
		InteropNoValue: "the property has no value here", InteropSuccess: "success",
		InteropEmpty: "the object is omp_interop_none", InteropOutOfRange: "there is no such property",
		InteropInt: "the property is an integer", InteropPointer: "the property is a pointer",
		InteropText: "the property is a string", InteropOther: "another error",
	}[c]
}

// Property is one fact about an interop object.
type Property struct {
	Name, CType string
	Number      uintptr
	Text        string
	kind        InteropCode
}

// Describe returns the property with an omp_interop_property_t, or the zero value.
func (i *Interop) Describe(id int) Property {
	if i == nil {
		return Property{}
	}
	n := &i.Native
	all := []Property{
		{Name: "fr_id", CType: "int", Number: uintptr(n.RuntimeID), kind: InteropInt},
		{Name: "fr_name", CType: "const char *", Text: n.Runtime, kind: InteropText},
		{Name: "vendor", CType: "int", Number: uintptr(n.VendorID), kind: InteropInt},
		{Name: "vendor_name", CType: "const char *", Text: n.Vendor, kind: InteropText},
		{Name: "device_num", CType: "int", Number: uintptr(i.Device.Number), kind: InteropInt},
		{Name: "platform", kind: InteropNoValue},
		{Name: "device", CType: "void *", Number: n.Device, kind: InteropPointer},
		{Name: "device_context", CType: "void *", Number: n.Context, kind: InteropPointer},
		{Name: "targetsync", CType: "void *", Number: n.Queue, kind: InteropPointer},
	}
	if id >= 0 || -id > len(all) {
		return Property{}
	}
	return all[-id-1]
}

// Property returns a property if it has the wanted type, and otherwise says why not.
func (i *Interop) Property(id int, wanted InteropCode) (Property, InteropCode) {
	switch p := i.Describe(id); {
	case i == nil:
		return Property{}, InteropEmpty
	case p.Name == "":
		return Property{}, InteropOutOfRange
	case p.kind == InteropPointer && i.Native.RuntimeID == 0:
		return Property{}, InteropNoValue
	case p.kind == wanted || p.Name == "device" && wanted == InteropInt: // a CUdevice is an integer
		return p, InteropSuccess
	default:
		return Property{}, p.kind
	}
}
