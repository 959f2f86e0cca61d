package entry

import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/front/instance"
	"ferry/internal/front/llvm/ompt"
)

//export ferry_ompt_libomptarget_connect
func ferry_ompt_libomptarget_connect(result uintptr) {
	defer instance.Guard()
	instance.ConnectTool()
	ompt.Admit(addr.Host(result))
}
