package main

import "C"

import (
	"ferry/internal/front/openacc"
)

// anyNumber stands for the device in use.
const anyNumber = -1

//export ferry_acc_get_num_devices
func ferry_acc_get_num_devices(kind int32) int32 {
	defer guard()
	return int32(must(accSelf().DeviceCount(openacc.DeviceType(kind))))
}

//export ferry_acc_set_device_type
func ferry_acc_set_device_type(kind int32) {
	defer guard()
	check(accSelf().SetDevice(anyNumber, openacc.DeviceType(kind)))
}

//export ferry_acc_get_device_type
func ferry_acc_get_device_type() int32 {
	defer guard()
	return int32(must(accSelf().DeviceType()))
}

//export ferry_acc_set_device_num
func ferry_acc_set_device_num(number, kind int32) {
	defer guard()
	check(accSelf().SetDevice(int(number), openacc.DeviceType(kind)))
}

//export ferry_acc_get_device_num
func ferry_acc_get_device_num(kind int32) int32 {
	defer guard()
	return int32(must(accSelf().DeviceNumber(openacc.DeviceType(kind))))
}

//export ferry_acc_get_property
func ferry_acc_get_property(number, kind, property int32) uintptr {
	defer guard()
	return must(accSelf().Property(int(number), openacc.DeviceType(kind), openacc.Property(property)))
}

//export ferry_acc_get_property_string
func ferry_acc_get_property_string(number, kind, property int32) *C.char {
	defer guard()
	if text := must(accSelf().PropertyText(int(number), openacc.DeviceType(kind), openacc.Property(property))); text != "" {
		return lasting(text)
	}
	return nil
}

//export ferry_acc_init
func ferry_acc_init(kind int32) { ferry_acc_init_device(anyNumber, kind) }

//export ferry_acc_init_device
func ferry_acc_init_device(number, kind int32) {
	defer guard()
	check(accSelf().Init(int(number), openacc.DeviceType(kind)))
}

//export ferry_acc_shutdown
func ferry_acc_shutdown(kind int32) { ferry_acc_shutdown_device(anyNumber, kind) }

//export ferry_acc_shutdown_device
func ferry_acc_shutdown_device(number, kind int32) {
	defer guard()
	check(accSelf().Shutdown(int(number), openacc.DeviceType(kind)))
}
