package image

import (
	"cmp"
	"debug/elf"
	"regexp"
	"strconv"
	"strings"
)

// Bitcode is what is known of an image from -fopenmp-target-jit before it is compiled.
type Bitcode struct {
	LLVM int // the major version that wrote it, and the oldest that can read it

	undefined, variables []string
}

// The blocks of a bitcode file that Ferry reads, and their records.
const (
	moduleBlock, attributesBlock, producerBlock, namesBlock = 8, 10, 13, 23

	producerRecord, namesRecord                  = 1, 1
	tripleRecord, variableRecord, functionRecord = 2, 7, 8
)

// A variable's or a function's record starts with the place of its name. These operands follow.
const (
	variableFlags, variableValue, functionIsDeclared = 3, 4, 4
	constantFlag                                     = 1
)

var (
	producerVersion = regexp.MustCompile(`^\D*(\d+)\.`)
	processor       = regexp.MustCompile(`target-cpu\x00((?:sm_|gfx)[\w-]+)\x00`)
)

// bitcodeFile gathers what the blocks say.
type bitcodeFile struct {
	producer, triple, arch string
	globals                []record
	names                  []byte
}

func parseBitcode(data []byte) (*Image, error) {
	const topWidth, smallestBlock = 2, 96
	var file bitcodeFile
	s := bitstream{data: data[len(bitcodeMagic):]}
	for s.left() >= smallestBlock && s.fixed(topWidth) == enterBlock {
		s.require(file.read(s.enter()))
	}
	version := producerVersion.FindStringSubmatch(file.producer)
	if s.damaged || version == nil || file.triple == "" || file.names == nil {
		return nil, ErrTruncated
	}
	code := &Bitcode{}
	code.LLVM, _ = strconv.Atoi(version[1]) // too many digits give a version that no compiler has
	for _, global := range file.globals {
		offset, size := global.operands[0], global.operands[1]
		if offset > uint64(len(file.names)) || size > uint64(len(file.names))-offset {
			return nil, ErrTruncated
		}
		code.add(string(file.names[offset:][:size]), global)
	}
	machine, _, _ := strings.Cut(file.triple, "-")
	if machine == "x86_64" {
		machine = string(X86)
	}
	return newImage(&Image{Target: Target(machine), Arch: file.arch, Bytes: data, ELF: &elf.File{}, Bitcode: code}), nil
}

func (f *bitcodeFile) read(b *block) bool {
	if b.id != producerBlock && b.id != moduleBlock && b.id != namesBlock {
		return true
	}
	return b.walk(func(r record) {
		switch isGlobal := r.code == variableRecord || r.code == functionRecord; {
		case b.id == producerBlock && r.code == producerRecord:
			f.producer = r.text()
		case b.id == namesBlock && r.code == namesRecord:
			f.names = r.blob
		case b.id == moduleBlock && r.code == tripleRecord:
			f.triple = r.text()
		case b.id == moduleBlock && isGlobal && b.require(len(r.operands) > variableValue):
			f.globals = append(f.globals, r)
		}
	}, func(inner *block) {
		if inner.id == attributesBlock {
			b.require(inner.walk(f.readAttributes, func(*block) {}))
		}
	})
}

// readAttributes keeps the newest processor, since a device runtime is built for an older one than its program.
func (f *bitcodeFile) readAttributes(r record) {
	if match := processor.FindStringSubmatch(r.text()); match != nil && CompareArchs(match[1], f.arch) > 0 {
		f.arch = match[1]
	}
}

func (b *Bitcode) add(name string, global record) {
	switch isFunction := global.code == functionRecord; {
	case strings.HasPrefix(name, "llvm."):
	case isFunction && global.operands[functionIsDeclared] != 0, !isFunction && global.operands[variableValue] == 0:
		b.undefined = append(b.undefined, name)
	case !isFunction && global.operands[variableFlags]&constantFlag == 0:
		b.variables = append(b.variables, name)
	}
}

// CompareArchs orders one vendor's architectures from the oldest to the newest.
func CompareArchs(x, y string) int {
	if strings.HasPrefix(x, "sm_") { // sm_90a is sm_90 with more instructions
		x, y = strings.TrimRight(x, "af"), strings.TrimRight(y, "af")
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
}
