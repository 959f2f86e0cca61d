package image

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
)

// Clang wraps each image in a container, and puts the containers in one section of the program.
const (
	containerSection = ".llvm.offloading"
	containerMagic   = "\x10\xff\x10\xad"
	containerVersion = 1
)

type containerHeader struct {
	_              [4]byte
	Version        uint32
	Size, Entry, _ uint64
}

type containerEntry struct {
	_                      [3]uint64
	ImageOffset, ImageSize uint64
}

// Embedded returns the device images in the program or library at path, for Parse.
func Embedded(path string) ([][]byte, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	section := file.Section(containerSection)
	if section == nil {
		return nil, nil
	}
	data, err := section.Data()
	if err != nil {
		return nil, err
	}
	return Unwrap(data)
}

// Unwrap returns the images in a run of containers.
func Unwrap(data []byte) ([][]byte, error) {
	var images [][]byte
	for len(data) > 0 {
		var header containerHeader
		headerSize, err := binary.Decode(data, binary.LittleEndian, &header)
		if err != nil || !bytes.HasPrefix(data, []byte(containerMagic)) {
			return nil, fmt.Errorf("an offload container: %w", ErrTruncated)
		}
		if header.Version != containerVersion {
			return nil, &VersionError{What: "an offload container", Version: header.Version}
		}
		if header.Size < uint64(headerSize) || header.Size > uint64(len(data)) || header.Entry > header.Size {
			return nil, fmt.Errorf("an offload container: %w", ErrTruncated)
		}
		var entry containerEntry
		_, err = binary.Decode(data[header.Entry:header.Size], binary.LittleEndian, &entry)
		if err != nil || entry.ImageOffset > header.Size || entry.ImageSize > header.Size-entry.ImageOffset {
			return nil, fmt.Errorf("an offload container: %w", ErrTruncated)
		}
		images = append(images, data[entry.ImageOffset:][:entry.ImageSize])
		data = bytes.TrimLeft(data[header.Size:], "\x00")
	}
	return images, nil
}
