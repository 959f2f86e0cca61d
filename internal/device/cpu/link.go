package cpu

import (
	"encoding/binary"
	"math"

	"ferry/internal/device"
	"ferry/internal/device/image"
)

// A constructor may take argc, argv and envp, which a device does not have.
const constructorArguments = 3

// Construct runs the constructors of an x86-64 image that was loaded from its Unlinked bytes.
func Construct(m device.Linkable, i *image.Image, q device.Queue) error {
	for _, slot := range i.Constructors() {
		// With no number of teams it would be taken for a teams construct, and libomp would be left expecting one.
		launch := device.Launch{Kernel: &kernel{function: m.Slot(slot), isConstructor: true}, Teams: [3]uint32{1}, Args: make([]uint64, constructorArguments)}
		if err := q.Launch(&launch); err != nil {
			return err
		}
	}
	return nil
}

// Shift rewrites operands so that they name addresses a distance further on. It writes nothing if
// that is out of an instruction's reach.
func Shift(operands []image.Operand, distance int64, write func(address uint64, code []byte) error) (done bool, err error) {
	shifted := make([]int32, len(operands))
	for n, operand := range operands {
		wanted := int64(operand.Target-operand.End) + distance
		if wanted < math.MinInt32 || wanted > math.MaxInt32 {
			return false, nil
		}
		shifted[n] = int32(wanted)
	}
	for n, operand := range operands {
		if err := write(operand.At, binary.LittleEndian.AppendUint32(nil, uint32(shifted[n]))); err != nil {
			return false, err
		}
	}
	return true, nil
}
