package jobs

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"os"
	"slices"

	"ferry/internal/compiler/toolchain"
)

// embedBitcode is the linker wrapper's option for -fopenmp-target-jit.
const embedBitcode = "--embed-bitcode"

// linkWithBitcode gives the GPUs bitcode, and keeps the x86-64 image native: that runs on any processor as it is.
func (b *build) linkWithBitcode(j job) error {
	native := j.without(0, embedBitcode)
	if b.Compiler.Version > 19 {
		for _, vendor := range toolchain.Vendors {
			native = append(native, "--device-linker="+vendor.Triple+"=--lto-emit-llvm")
		}
		return b.link(native)
	}
	// With the option, LLVM 19 links no native code, and takes a device's first input for its image. So
	// the image of a link without it is made the first.
	program, container, object := b.newFile("native-%d"), b.newFile("image-%d"), b.newFile("image-%d.o")
	native[slices.Index(native, "-o")+1] = program
	if err := b.link(native); err != nil {
		return err
	}
	image, err := x86Container(program)
	if err != nil {
		return err
	}
	if image != nil {
		if err := cmp.Or(os.WriteFile(container, image, 0o600), b.run(b.embedding(container, object))); err != nil {
			return err
		}
		j = slices.Insert(j, slices.Index(j, "-o"), object)
	}
	return b.link(j)
}

// x86Container returns a program's x86-64 image as the packager wraps it, or nil.
func x86Container(program string) ([]byte, error) {
	const sizeOffset, machineOffset, smallest = 8, 18, 64
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	section := file.Section(".llvm.offloading")
	if section == nil {
		return nil, nil
	}
	rest, err := section.Data()
	for len(rest) > smallest {
		container := rest[:min(max(binary.LittleEndian.Uint64(rest[sizeOffset:]), smallest), uint64(len(rest)))]
		if at := bytes.Index(container, []byte(elf.ELFMAG)); at >= 0 && at+machineOffset < len(container) && container[at+machineOffset] == byte(elf.EM_X86_64) {
			return container, nil
		}
		rest = bytes.TrimLeft(rest[len(container):], "\x00")
	}
	return nil, err
}
