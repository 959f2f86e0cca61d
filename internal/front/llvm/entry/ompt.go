package main

import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/front/llvm/ompt"
)

func (host) Opening() { ompt.Connect(core, len(core.Devices())) }

//export ferry_ompt_libomptarget_connect
func ferry_ompt_libomptarget_connect(result uintptr) {
	defer guard()
	host{}.Opening()
	ompt.Admit(addr.Host(result))
}
