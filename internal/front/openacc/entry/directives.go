// Package entry is OpenACC's C interface: what a translated directive calls, and the routines of openacc.h.
// The symbol NAME is served by ferry_NAME.
package entry

// #include "../../../compiler/openacc/ferry_acc.h"
import "C"

import (
	"runtime/cgo"
	"sync"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/front/instance"
	"ferry/internal/front/openacc"
	"ferry/internal/host/libomp"
	"ferry/internal/host/process"
)

// These compile only while the Go types end where the C types do.
var (
	_ [unsafe.Offsetof(openacc.Directive{}.State)]byte        = [unsafe.Offsetof(C.struct___ferry_acc_directive{}.state)]byte{}
	_ [unsafe.Offsetof(openacc.Item{}.Storage)]byte           = [unsafe.Offsetof(C.struct___ferry_acc_item{}.storage)]byte{}
	_ [unsafe.Offsetof(openacc.Range{}.ElementIsPointer)]byte = [unsafe.Offsetof(C.struct___ferry_acc_range{}.element_is_pointer)]byte{}
)

var runtime = sync.OnceValue(func() *openacc.Runtime {
	return openacc.New(instance.Core, process.Getenv, libomp.DefaultDevice, instance.Warn)
})

// self returns the calling thread's OpenACC state, and has its failures told in OpenACC's words.
func self() *openacc.Thread {
	t := instance.Self()
	t.Dialect = request.OpenACC
	if t.OpenACC == nil {
		t.OpenACC = runtime().NewThread(t.Thread)
	}
	return t.OpenACC
}

func directiveAt(address uintptr) *openacc.Directive {
	return addr.At[openacc.Directive](addr.Host(address))
}

//export ferry___ferry_acc_begin
func ferry___ferry_acc_begin(address uintptr) {
	defer instance.Guard()
	d := directiveAt(address)
	d.State = uintptr(cgo.NewHandle(instance.Must(self().Begin(d))))
}

//export ferry___ferry_acc_end
func ferry___ferry_acc_end(address uintptr) {
	defer instance.Guard()
	d := directiveAt(address)
	region := cgo.Handle(d.State)
	defer region.Delete()
	instance.Check(self().End(d, region.Value().(*openacc.Region)))
}

//export ferry___ferry_acc_execute
func ferry___ferry_acc_execute(address uintptr) {
	defer instance.Guard()
	instance.Check(self().Execute(directiveAt(address)))
}

//export ferry___ferry_acc_use_device
func ferry___ferry_acc_use_device(site, name, host uintptr, flags int32) uintptr {
	defer instance.Guard()
	return uintptr(instance.Must(self().UseDevice(request.Site(site), request.Name(name), addr.Host(host), openacc.Flags(flags))))
}
