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
	// A container of the first version has one entry. Since LLVM 23 it has a list of them.
	firstContainer, listContainer = 1, 2
)

type containerHeader struct {
	_           [4]byte
	Version     uint32
	Size, Entry uint64
	Count       uint64 // of entries; in the first version, the size of the one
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
		if header.Version == firstContainer {
			header.Count = 1
		} else if header.Version != listContainer {
			return nil, &VersionError{What: "an offload container", Version: header.Version}
		}
		if header.Size < uint64(headerSize) || header.Size > uint64(len(data)) || header.Entry > header.Size {
			return nil, fmt.Errorf("an offload container: %w", ErrTruncated)
		}
		entries, room := data[header.Entry:header.Size], header.Size
		for range header.Count {
			var entry containerEntry
			entrySize, err := binary.Decode(entries, binary.LittleEndian, &entry)
			if err != nil || entry.ImageOffset > header.Size || entry.ImageSize > min(header.Size-entry.ImageOffset, room) {
				return nil, fmt.Errorf("an offload container: %w", ErrTruncated)
			}
			images, entries = append(images, data[entry.ImageOffset:][:entry.ImageSize]), entries[entrySize:]
			room -= entry.ImageSize
		}
		data = bytes.TrimLeft(data[header.Size:], "\x00")
	}
	return images, nil
}
