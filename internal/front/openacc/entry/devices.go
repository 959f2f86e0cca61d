package entry

import "C"

import (
	"ferry/internal/front/instance"
	"ferry/internal/front/openacc"
)

// anyNumber stands for the device in use.
const anyNumber = -1

//export ferry_acc_get_num_devices
func ferry_acc_get_num_devices(kind int32) int32 {
	defer instance.Guard()
	return int32(instance.Must(self().DeviceCount(openacc.DeviceType(kind))))
}

//export ferry_acc_set_device_type
func ferry_acc_set_device_type(kind int32) {
	defer instance.Guard()
	instance.Check(self().SetDevice(anyNumber, openacc.DeviceType(kind)))
}

//export ferry_acc_get_device_type
func ferry_acc_get_device_type() int32 {
	defer instance.Guard()
	return int32(instance.Must(self().DeviceType()))
}

//export ferry_acc_set_device_num
func ferry_acc_set_device_num(number, kind int32) {
	defer instance.Guard()
	instance.Check(self().SetDevice(int(number), openacc.DeviceType(kind)))
}

//export ferry_acc_get_device_num
func ferry_acc_get_device_num(kind int32) int32 {
	defer instance.Guard()
	return int32(instance.Must(self().DeviceNumber(openacc.DeviceType(kind))))
}

//export ferry_acc_get_property
func ferry_acc_get_property(number, kind, property int32) uintptr {
	defer instance.Guard()
	return instance.Must(self().Property(int(number), openacc.DeviceType(kind), openacc.Property(property)))
}

//export ferry_acc_get_property_string
func ferry_acc_get_property_string(number, kind, property int32) uintptr {
	defer instance.Guard()
	return instance.Text(instance.Must(self().PropertyText(int(number), openacc.DeviceType(kind), openacc.Property(property))))
}

//export ferry_acc_init
func ferry_acc_init(kind int32) { ferry_acc_init_device(anyNumber, kind) }

//export ferry_acc_init_device
func ferry_acc_init_device(number, kind int32) {
	defer instance.Guard()
	instance.Check(self().Init(int(number), openacc.DeviceType(kind)))
}

//export ferry_acc_shutdown
func ferry_acc_shutdown(kind int32) { ferry_acc_shutdown_device(anyNumber, kind) }

//export ferry_acc_shutdown_device
func ferry_acc_shutdown_device(number, kind int32) {
	defer instance.Guard()
	instance.Check(self().Shutdown(int(number), openacc.DeviceType(kind)))
}
