package openacc

import (
	_ "embed"
	"strings"
)

// Version is the value of _OPENACC: OpenACC 2.7.
const Version = "201811"

// Interface is the C declarations through which directives reach the runtime.
//
//go:embed ferry_acc.h
var Interface string

// Actions maps the clauses that list data to enum __ferry_acc_action.
var Actions = map[string]string{
	"copy": "copy", "copyin": "copyin", "copyout": "copyout", "create": "create", "device_resident": "create",
	"no_create": "no_create", "present": "present", "delete": "delete", "attach": "attach", "detach": "detach",
	"self": "self", "device": "device",
}

// The values of acc_async_noval and acc_async_sync.
const DefaultQueue, NoQueue = -1, -2

// LanesOfWorker is the vector length of a construct that gives only its number of workers.
const LanesOfWorker = 32

var deviceTypes = map[string]int{"default": 1, "host": 2, "not_host": 4, "nvidia": 5, "radeon": 8, "cpu": 16, "multicore": 16}

// DeviceType returns the acc_device_t that a name such as "NVIDIA" or "acc_device_host" stands for, or 0.
func DeviceType(name string) int {
	return deviceTypes[strings.TrimPrefix(strings.ToLower(name), "acc_device_")]
}

// Coarseness orders the levels of parallelism, and is 0 for any other word.
var Coarseness = map[string]int{"vector": 1, "worker": 2, "gang": 3}

// Replaces reports whether a clause that follows the chosen device_type takes the place of a default one
// (OpenACC 2.7, section 2.4).
func Replaces(chosen, general string) bool {
	return chosen == general || chosen == "seq" && Coarseness[general] > 0 || general == "seq" && Coarseness[chosen] > 0
}
