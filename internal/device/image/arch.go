package image

import (
	"debug/elf"
	"fmt"
)

// amdProcessors names the values of EF_AMDGPU_MACH that data-centre and common desktop GPUs use.
var amdProcessors = map[uint32]string{
	0x2c: "gfx900", 0x2f: "gfx906", 0x30: "gfx908", 0x36: "gfx1030", 0x3f: "gfx90a",
	0x40: "gfx940", 0x41: "gfx1100", 0x4b: "gfx941", 0x4c: "gfx942", 0x4f: "gfx950",
}

// cubinWideFlags is the first version of NVIDIA's ELF ABI with the architecture in the second byte.
const cubinWideFlags = 8

func identify(file *elf.File, flags uint32) (Target, string) {
	switch file.Machine {
	case elf.EM_X86_64:
		return X86, ""
	case elf.EM_CUDA:
		if file.ABIVersion >= cubinWideFlags {
			flags >>= 8
		}
		return NVIDIA, fmt.Sprintf("sm_%d", flags&0xff)
	case elf.EM_AMDGPU:
		if name, known := amdProcessors[flags&0xff]; known {
			return AMD, name + amdFeature("sramecc", flags>>10) + amdFeature("xnack", flags>>8)
		}
		return AMD, fmt.Sprintf("AMD processor %#x", flags&0xff)
	}
	return Target(file.Machine.String()), ""
}

// amdFeature writes a two-bit field of e_flags as a target ID does: nothing, unless it is off or on.
func amdFeature(name string, field uint32) string {
	return [...]string{"", "", ":" + name + "-", ":" + name + "+"}[field&3]
}
