package translator

import "strings"

// The clauses that each directive takes (OpenACC 2.7, with the additions of 3.x to "if",
// "async", "wait" and "default").
const (
	dataClauses    = " copy copyin copyout create no_create present deviceptr attach "
	computeClauses = dataClauses + "async wait device_type if self default "
	sizeClauses    = " num_gangs num_workers vector_length "
	privateClauses = " private firstprivate reduction "
	loopClauses    = " collapse gang worker vector seq auto independent tile device_type private reduction "
	controlClauses = "device_type device_num if"
)

var clausesOf = map[string]map[string]bool{
	"parallel":      setOf(computeClauses + sizeClauses + privateClauses),
	"serial":        setOf(computeClauses + privateClauses),
	"kernels":       setOf(computeClauses + sizeClauses),
	"parallel loop": setOf(computeClauses + sizeClauses + privateClauses + loopClauses),
	"serial loop":   setOf(computeClauses + privateClauses + loopClauses),
	"kernels loop":  setOf(computeClauses + sizeClauses + loopClauses),
	"loop":          setOf(loopClauses),
	"data":          setOf(dataClauses + "if async wait device_type default"),
	"enter data":    setOf("if async wait copyin create attach"),
	"exit data":     setOf("if async wait copyout delete detach finalize"),
	"update":        setOf("async wait device_type if if_present self device"),
	"host_data":     setOf("use_device if if_present"),
	"atomic":        setOf("read write update capture if"),
	"routine":       setOf("gang worker vector seq bind device_type nohost"),
	"declare":       setOf("copy copyin copyout create present deviceptr device_resident link"),
	"cache":         {},
	"wait":          setOf("async if"),
	"init":          setOf(controlClauses),
	"shutdown":      setOf(controlClauses),
	"set":           setOf(controlClauses + " default_async"),
}

// needsOneOf lists the clauses without which a directive would do nothing.
var needsOneOf = map[string]string{
	"enter data": "copyin create attach",
	"exit data":  "copyout delete detach",
	"update":     "self device",
	"host_data":  "use_device",
	"set":        "default_async device_num device_type",
	"declare":    "copy copyin copyout create present deviceptr device_resident link",
}

var olderSpellings = map[string]string{
	"pcopy": "copy", "present_or_copy": "copy",
	"pcopyin": "copyin", "present_or_copyin": "copyin",
	"pcopyout": "copyout", "present_or_copyout": "copyout",
	"pcreate": "create", "present_or_create": "create",
	"dtype": "device_type",
}

// Clauses by the form of their argument.
var (
	takesNothing   = setOf("seq auto independent finalize if_present nohost read write update capture")
	takesVariables = setOf(dataClauses + privateClauses + "delete detach device use_device device_resident link cache")
	mayTakeNothing = setOf("async wait self gang worker vector")
	takesOneValue  = setOf("if self async num_workers vector_length collapse device_num default_async default bind worker vector")
)

var (
	// perDeviceType holds the clauses that may follow device_type.
	perDeviceType = setOf(sizeClauses + "async wait collapse gang worker vector seq auto independent tile bind")
	// modifiersOf holds the words that may stand before a colon in a clause.
	modifiersOf = map[string]map[string]bool{
		"copyin": setOf("readonly"), "cache": setOf("readonly"), "copyout": setOf("zero"), "create": setOf("zero"),
		"collapse": setOf("force"), "gang": setOf("num dim static"), "worker": setOf("num"), "vector": setOf("length"),
		"wait": setOf("queues"), "reduction": setOf("+ - * max min & | ^ && ||"),
	}
	// exclusive lists groups of clauses that rule each other out.
	exclusive = []string{"seq auto independent", "seq gang", "seq worker", "seq vector", "read write update capture"}
)

func (d *directive) isCompute() bool {
	return d.construct() == "parallel" || d.construct() == "serial" || d.construct() == "kernels"
}

// construct returns the name of a directive without the "loop" of a combined form.
func (d *directive) construct() string { return strings.TrimSuffix(d.name, " loop") }

func (d *directive) isLoop() bool { return strings.HasSuffix(d.name, "loop") }

func (d *directive) isControl() bool {
	return d.name == "init" || d.name == "shutdown" || d.name == "set"
}

// hasBody reports whether the directive applies to the statement after it.
func (d *directive) hasBody() bool {
	return d.isCompute() || d.isLoop() || d.name == "data" || d.name == "host_data" || d.name == "atomic"
}
