package image

import (
	"encoding/binary"
	"io"
)

// A kernel's section of attributes is records of a format, a name, and 16 bits: the value, or the
// length of what follows.
const (
	attributeHeader = 4
	hasPayload      = 4
	parameterSize   = 0x19
)

// ParameterBytes returns where an NVIDIA kernel's last parameter ends, or 0 if the image does not say.
func (i *Image) ParameterBytes(kernel string) uintptr {
	section := i.ELF.Section(".nv.info." + kernel)
	if section == nil || section.ReaderAt == nil {
		return 0
	}
	records, _ := io.ReadAll(io.NewSectionReader(section, 0, int64(len(i.Bytes)))) // a damaged section says less
	for len(records) >= attributeHeader {
		value, length := int(binary.LittleEndian.Uint16(records[2:])), attributeHeader
		if records[0] == hasPayload {
			length += value
		} else if records[1] == parameterSize {
			return uintptr(value)
		}
		records = records[min(length, len(records)):]
	}
	return 0
}
