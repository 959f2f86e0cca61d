package main

import "C"

import (
	"os"
	"slices"
	"sync"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/tools/info"
)

const (
	hostUID       = "HOST"
	invalidDevice = -2 // omp_invalid_device
)

// deviceAt returns a routine's device, or nil for the host.
func deviceAt(t *offload.Thread, number C.int) *offload.Device { return must(t.Device(int(number))) }

var texts sync.Map

// lasting returns a C string that is never freed, and is made once for each text.
func lasting(text string) *C.char {
	kept, known := texts.Load(text)
	if !known {
		kept, _ = texts.LoadOrStore(text, C.CString(text))
	}
	return kept.(*C.char)
}

//export ferryCountDevices
func ferryCountDevices() C.int {
	defer guard()
	deviceAt(self(), offload.HostNumber) // reports a bad FERRY_DEVICE
	return C.int(len(core.Devices()))
}

//export ferry_omp_get_uid_from_device
func ferry_omp_get_uid_from_device(number C.int) *C.char {
	defer guard()
	d, err := core.Device(int(number))
	switch {
	case err != nil:
		return nil
	case d == nil:
		return lasting(hostUID)
	}
	return lasting(d.Info.UID)
}

//export ferry_omp_get_device_from_uid
func ferry_omp_get_device_from_uid(text uintptr) C.int {
	defer guard()
	uid, devices := addr.Host(text).Text(), core.Devices()
	if uid == hostUID {
		return C.int(len(devices))
	}
	if at := slices.IndexFunc(devices, func(d *offload.Device) bool { return d.Info.UID == uid }); at >= 0 {
		return C.int(at)
	}
	return invalidDevice
}

//export ferry_ompx_dump_mapping_tables
func ferry_ompx_dump_mapping_tables() {
	defer guard()
	for _, d := range core.Devices() {
		info.WriteTable(os.Stderr, d)
	}
}
