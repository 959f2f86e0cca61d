package main

// #include "../../internal/compiler/translator/include/ferry_acc.h"
import "C"

import (
	"runtime/cgo"
	"sync"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/front/openacc"
	"ferry/internal/host/libomp"
	"ferry/internal/host/process"
)

var (
	accCore = sync.OnceValue(func() *openacc.Runtime {
		return openacc.New(core, process.Getenv, libomp.DefaultDevice, host{}.Warn)
	})
	accThreads sync.Map // *offload.Thread to *openacc.Thread
)

// These compile only while the Go types end where the C types do.
var (
	_ [unsafe.Offsetof(openacc.Directive{}.State)]byte        = [unsafe.Offsetof(C.struct___ferry_acc_directive{}.state)]byte{}
	_ [unsafe.Offsetof(openacc.Item{}.Storage)]byte           = [unsafe.Offsetof(C.struct___ferry_acc_item{}.storage)]byte{}
	_ [unsafe.Offsetof(openacc.Range{}.ElementIsPointer)]byte = [unsafe.Offsetof(C.struct___ferry_acc_range{}.element_is_pointer)]byte{}
)

// accSelf is self for OpenACC.
func accSelf() *openacc.Thread {
	t := self()
	t.Dialect = request.OpenACC
	state, known := accThreads.Load(t)
	if !known {
		state = accCore().NewThread(t)
		accThreads.Store(t, state)
	}
	return state.(*openacc.Thread)
}

func directiveAt(address uintptr) *openacc.Directive {
	return addr.At[openacc.Directive](addr.Host(address))
}

//export ferry___ferry_acc_begin
func ferry___ferry_acc_begin(address uintptr) {
	defer guard()
	d := directiveAt(address)
	d.State = uintptr(cgo.NewHandle(must(accSelf().Begin(d))))
}

//export ferry___ferry_acc_end
func ferry___ferry_acc_end(address uintptr) {
	defer guard()
	d := directiveAt(address)
	region := cgo.Handle(d.State)
	defer region.Delete()
	check(accSelf().End(d, region.Value().(*openacc.Region)))
}

//export ferry___ferry_acc_execute
func ferry___ferry_acc_execute(address uintptr) {
	defer guard()
	check(accSelf().Execute(directiveAt(address)))
}

//export ferry___ferry_acc_use_device
func ferry___ferry_acc_use_device(site, name, host uintptr, flags int32) uintptr {
	defer guard()
	return uintptr(must(accSelf().UseDevice(request.Site(site), request.Name(name), addr.Host(host), openacc.Flags(flags))))
}
