package hsa

import (
	"fmt"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
)

// A service is something that a kernel can ask of the host, and that Ferry does not provide.
//
// Metadata lists the services that a kernel might use, often wrongly. So each service's address is
// a window that nothing maps: a kernel that leaves it alone runs, and one that uses it faults at
// once, at an address that names the service. Waiting for an answer would hang.
type service struct {
	hiddenArgument, description string
}

const (
	rpcService    = 0
	serviceWindow = 64 << 10 // a client's first access is near the start
	// serviceArea is far from where Linux puts anything, so that a kernel that overruns an array
	// does not seem to ask for a service.
	serviceArea addr.Host = 0x2f3e_0000_0000
)

var missingServices = []service{
	rpcService: {"", "the host's RPC server, through which the GPU's C library does printf, files and malloc"},
	{"hidden_hostcall_buffer", "ROCm's host calls, through which its device library does printf and assert"},
	{"hidden_printf_buffer", "a printf buffer"},
	{"hidden_heap_v1", "the heap of ROCm's device library"},
	{"hidden_multigrid_sync_arg", "synchronization across a whole grid"},
	{"hidden_default_queue", "launches from the device"},
	{"hidden_completion_action", "launches from the device"},
}

// services are the windows, one after another.
type services struct{ start uintptr }

func reserveServices() (*services, error) {
	windows, err := unix.MmapPtr(-1, 0, serviceArea.Pointer(), uintptr(len(missingServices))*serviceWindow,
		unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, fmt.Errorf("reserving address space: %w", err)
	}
	return &services{uintptr(windows)}, nil
}

func (s *services) window(service int) uint64 { return uint64(s.start) + uint64(service)*serviceWindow }

// missingAt returns the refusal that a fault at address stands for, or nil.
func (s *services) missingAt(address uintptr) error {
	index := (address - s.start) / serviceWindow
	if index >= uintptr(len(missingServices)) {
		return nil
	}
	return fmt.Errorf("a kernel needs %s; Ferry does not provide that on AMD GPUs, so move the call out of the target region or run with FERRY_DEVICE=cpu",
		missingServices[index].description)
}
