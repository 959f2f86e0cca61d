package mend

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ferry/internal/compiler/ir"
)

const (
	kernelStart = "@__kmpc_target_init"
	kernelEnd   = "@__kmpc_target_deinit"
	regionStart = "@__kmpc_parallel_"
)

// The arguments of regionStart.
const (
	regionCondition = 2
	regionThreads   = 3
	regionBinding   = 4
	regionBody      = 5
	regionWrapper   = 6
	regionList      = 7
	regionCount     = 8
)

// The modes of a kernel, as its environment has them.
const (
	generic = "1"
	spmd    = "2"
)

type kernel struct {
	*module
	entry         *ir.Function // the one that calls kernelStart
	name          string
	environment   int            // its index in Outside
	parts, serial []*ir.Function // all that are outlined from it, and those of its serial code
}

func (m *module) kernels() (all []*kernel) {
	for _, f := range m.Functions {
		at, start := f.FirstCall(kernelStart)
		if at < 0 || len(start.Arguments) == 0 {
			continue
		}
		environment := ir.First(string(start.Arguments[0]), '@')
		if index := m.Line(environment); index >= 0 && modeField.MatchString(m.Outside[index]) {
			k := &kernel{module: m, entry: f, environment: index}
			k.name = strings.TrimSuffix(strings.Trim(environment, `@"`), "_kernel_environment")
			k.addPart(f)
			k.addPart(m.Function(strings.Replace(environment, "_kernel_environment", "", 1))) // with -g, it calls the entry
			k.addSerial(f)
			all = append(all, k)
		}
	}
	return all
}

// outlined returns a function that the compiler made from the kernel's own text, or nil.
func (k *kernel) outlined(name string) *ir.Function {
	// A kernel's name ends with its line, so a further digit makes it another kernel's.
	if rest, has := strings.CutPrefix(strings.Trim(name, `@"`), k.name); has && rest == strings.TrimLeft(rest, "0123456789") {
		return k.Function(name)
	}
	return nil
}

func (k *kernel) addPart(f *ir.Function) {
	if f == nil || slices.Contains(k.parts, f) {
		return
	}
	k.parts = append(k.parts, f)
	for _, line := range f.Body {
		for _, name := range ir.Names(line, '@') {
			k.addPart(k.outlined(name))
		}
	}
}

func (k *kernel) addSerial(f *ir.Function) {
	if f == nil || slices.Contains(k.serial, f) {
		return
	}
	k.serial = append(k.serial, f)
	for _, call := range f.Calls("@") {
		k.addSerial(k.outlined(call.Callee))
		if strings.HasPrefix(call.Callee, "@__kmpc_distribute_static_loop") && len(call.Arguments) > 1 {
			k.addSerial(k.outlined(call.Arguments[1].Value()))
		}
	}
}

// region is a parallel construct in a function.
type region struct {
	ir.Call
	in   *ir.Function
	at   int
	body *ir.Function
}

// What the runtime can be told of a region, in the place of proc_bind.
const (
	takesList = 1 << (8 + iota)
	wholeKernel
)

// flag adds to that, and writes the region's call back.
func (r region) flag(flag int) {
	flags, _ := strconv.Atoi(r.Arguments[regionBinding].Value())
	r.Arguments[regionBinding] = ir.Operand("i32 " + strconv.Itoa(max(flags, 0)|flag))
	r.in.Body[r.at] = r.String()
}

func (m *module) regionsIn(functions ...*ir.Function) (regions []region) {
	for _, f := range functions {
		for at, call := range f.Calls(regionStart) {
			if len(call.Arguments) <= regionCount {
				continue
			}
			if body := m.Function(call.Arguments[regionBody].Value()); body != nil {
				regions = append(regions, region{call, f, at, body})
			}
		}
	}
	return regions
}

// modeField finds the start of a kernel's environment: whether it needs the runtime's loop for workers,
// whether it may nest regions, and its mode.
var modeField = regexp.MustCompile(`ConfigurationEnvironmentTy \{ i8 \d, i8 (\d), i8 (\d)`)

func (k *kernel) mode() string { return modeField.FindStringSubmatch(k.Outside[k.environment])[2] }

func (k *kernel) makeGeneric() {
	k.Outside[k.environment] = modeField.ReplaceAllString(k.Outside[k.environment], "ConfigurationEnvironmentTy { i8 1, i8 $1, i8 "+generic)
}

var blockBound = regexp.MustCompile(`("nvvm.maxntid"="|"amdgpu-flat-work-group-size"="\d+,|!"maxntidx", i32 )(\d+)`)

// mostWithAllRegisters is the largest block in which each thread can still have the most registers.
const mostWithAllRegisters = 256

// makeRoomForMain lets a generic kernel's block have a warp for the main thread, besides its thread limit.
// The compilers bound the block by the limit itself, which leaves no worker at all if that is small.
func (k *kernel) makeRoomForMain() {
	warp := 64
	if k.NVIDIA {
		warp = 32
	}
	raise := func(text string) string {
		return blockBound.ReplaceAllStringFunc(text, func(bound string) string {
			parts := blockBound.FindStringSubmatch(bound)
			if threads, _ := strconv.Atoi(parts[2]); threads+warp <= mostWithAllRegisters {
				return parts[1] + strconv.Itoa(threads+warp)
			}
			return bound
		})
	}
	for _, f := range k.parts {
		k.changeAttributes(f, raise)
	}
	isBound := func(line string) bool {
		return strings.HasSuffix(line, "}") && strings.Contains(line, k.name+`, !"maxntidx"`)
	} // in LLVM 19
	if at := slices.IndexFunc(k.Outside, isBound); at >= 0 {
		k.Outside[at] = raise(k.Outside[at])
	}
}
