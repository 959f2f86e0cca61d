// Package recording is the stored form of a kernel's launch. Package capture writes it, and package replay runs it.
//
// A block is a range of device memory that the kernel could reach. A state is the contents of all blocks, before or
// after the kernel. A pointer into a block is stored as an offset from that block's start, so the blocks can be
// anywhere on replay.
package recording

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ferry/internal/tools/debuginfo"
)

// Launch is all of one recorded launch but its images and its memory.
type Launch struct {
	Kernel   Kernel            `json:"kernel"`
	Number   uint64            `json:"number"` // among its kernel's, from 1
	Recorded time.Time         `json:"recorded"`
	Device   Device            `json:"device"`
	Settings map[string]string `json:"settings,omitempty"` // of KernelSettings

	Libraries []Library `json:"libraries"`       // the first has the kernel
	Needs     []Need    `json:"needs,omitempty"` // of the x86-64 images

	Clauses   Clauses    `json:"clauses"`
	Grid      Grid       `json:"grid"`
	Arguments []Argument `json:"arguments"`
	Packed    bool       `json:"packed,omitempty"` // the arguments are the words of a kernel language's block

	Blocks []Block          `json:"blocks"`
	Types  []debuginfo.Type `json:"types,omitempty"`
	Before State            `json:"before"`
	After  *State           `json:"after,omitempty"` // nil if the kernel did not end
	Took   time.Duration    `json:"nanoseconds,omitempty"`
	Doubts []string         `json:"doubts,omitempty"` // why a replay may not do what the launch did
	Stray  string           `json:"stray,omitempty"`  // a pointer to memory that is not recorded
	Static string           `json:"static,omitempty"` // a variable of its code that is not recorded

	// Folder is where it is stored.
	Folder string `json:"-"`
}

// KernelSettings are the environment variables that change how a kernel runs.
var KernelSettings = []string{
	"OMP_NUM_TEAMS", "OMP_TEAMS_THREAD_LIMIT", "OMP_NUM_THREADS", "OMP_STACKSIZE",
	"LIBOMPTARGET_STACK_SIZE", "LIBOMPTARGET_HEAP_SIZE", "LIBOMPTARGET_SHARED_MEMORY_SIZE",
}

// Kernel is a region's code. File is empty in a program built without -g.
type Kernel struct {
	Symbol  string `json:"symbol"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	OpenACC bool   `json:"openacc,omitempty"`
}

// Function returns the name of the function that holds the region.
func (k Kernel) Function() string { return debuginfo.Demangle(k.Symbol) }

// String returns such as "solver.c:13 in step".
func (k Kernel) String() string {
	switch {
	case k.File != "":
		return fmt.Sprintf("%s:%d in %s", filepath.Base(k.File), k.Line, k.Function())
	case k.Line > 0:
		return fmt.Sprintf("line %d in %s", k.Line, k.Function())
	}
	return k.Function()
}

// Matches reports whether a user's NAME or FILE:LINE means the kernel. An empty one means all. A name is a part of
// the function's or of the symbol. A kernel whose file is not known goes by its line alone.
func (k Kernel) Matches(wanted string) bool {
	wanted = strings.ToLower(strings.TrimSpace(wanted))
	colon := strings.LastIndexByte(wanted, ':')
	if line, err := strconv.Atoi(wanted[colon+1:]); err == nil && colon >= 0 {
		have, want := "/"+strings.ToLower(filepath.Clean(k.File)), "/"+strings.TrimLeft(filepath.Clean(wanted[:colon]), "./")
		return line == k.Line && (k.File == "" || colon == 0 || strings.HasSuffix(have, want) || strings.HasSuffix(want, have))
	}
	return strings.Contains(strings.ToLower(k.Function()), wanted) || strings.EqualFold(k.Symbol, wanted)
}

// Device is where a launch ran.
type Device struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// String returns such as "cuda (NVIDIA H100)".
func (d Device) String() string { return d.Kind + " (" + d.Name + ")" }

// Library is the device code of a program or a shared library, for every device that it was built for.
type Library struct {
	Path       string   `json:"path"`
	Convention int      `json:"convention"`
	Images     []File   `json:"images"`
	Globals    []Global `json:"globals,omitempty"`
	Tables     []Table  `json:"tables,omitempty"`
}

// Table is a class's virtual table. Mapped objects point into it, at the Address that it had in the recorded program.
type Table struct {
	Name    string `json:"name"`
	Address uint64 `json:"address"`
	Words   uint16 `json:"words"`
}

// Global is a declare target variable, or an indirect function. Block is its place in Launch.Blocks.
type Global struct {
	Name  string `json:"name"`
	Block int    `json:"block"`
	// Indirect is the function's address in the recorded program, by which kernels call it.
	Indirect uint64 `json:"indirect,omitempty"`
}

// Need is a shared library of the host, and where the recorded program had it from.
type Need struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// Clauses is what the region asked for. A count is 0 where it named none.
type Clauses struct {
	Grid
	OneTeam     bool   `json:"oneTeam,omitempty"`
	SharedBytes uint32 `json:"sharedBytes,omitempty"`
	TripCount   uint64 `json:"tripCount,omitempty"`
}

// Grid is the teams of a launch, and the threads of each. A device that picks its own has zeros.
type Grid struct {
	Teams   [3]uint32 `json:"teams"`
	Threads [3]uint32 `json:"threads"`
}

// String returns such as "8 teams of 128 threads", or "" if the device picked its own.
func (g Grid) String() string {
	product := func(axes [3]uint32) uint64 {
		return uint64(axes[0]) * uint64(cmp.Or(axes[1], 1)) * uint64(cmp.Or(axes[2], 1))
	}
	if g.Teams[0] == 0 || g.Threads[0] == 0 {
		return ""
	}
	return Count(product(g.Teams), "team") + " of " + Count(product(g.Threads), "thread")
}

// Count returns such as "1 team" or "2 teams".
func Count[N int | uint64](count N, noun string) string {
	switch {
	case count == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// Argument is a kernel's parameter. With a Block it is a pointer, and Value is its offset from that block's start.
type Argument struct {
	Name  string `json:"name,omitempty"`
	Value int64  `json:"value"`
	Block *int   `json:"block,omitempty"`
}

// MostBlocks bounds the blocks of one launch.
const MostBlocks = 1 << 20

// Block is a mapping, an allocation or a global variable.
type Block struct {
	Size   int64                 `json:"size"`
	Skew   int64                 `json:"skew,omitempty"`   // its address modulo Alignment
	Origin int64                 `json:"origin,omitempty"` // where the variable's offsets count from
	Layout debuginfo.Description `json:"variable"`
	// A Constant has no stored contents: the image has them. A Private block is the kernel's own copy, and no result.
	Constant bool `json:"constant,omitempty"`
	Private  bool `json:"private,omitempty"`
}

// Alignment is the most that a block's address keeps of its alignment.
const Alignment = 256

// Stored returns how many bytes the block has in a state.
func (b *Block) Stored() int64 {
	if b.Constant {
		return 0
	}
	return b.Size
}

// Bytes returns the size of one state's memory.
func (l *Launch) Bytes() (total int64) {
	for i := range l.Blocks {
		total += l.Blocks[i].Stored()
	}
	return total
}

// State is two files: the blocks' contents one after another, and the Pointers in them.
type State struct {
	Memory   File `json:"memory"`
	Pointers File `json:"pointers"`
}

// Pointer says that eight bytes of one block are an offset from the start of another. A state lists them by holder.
type Pointer struct {
	Holder, Target uint32
	Offset         int64
}

// LooksLikeAddress is false for most numbers. Only a program that is not position-independent has lower addresses.
func LooksLikeAddress[W ~uint64 | ~uintptr](word W) bool { return 1<<32 <= word && word < 1<<47 }

// Options is what `ferry replay` asks of the process that it becomes.
type Options struct {
	Folder, Kernel string
	Teams, Threads uint32
	Repeat         int
	Tolerance      *float64 // relative; nil for the default of each type
	Absolute       float64
	Untyped        string // one of UntypedAs
}

// UntypedAs lists the types that memory of no known type can be compared as.
var UntypedAs = []string{"bytes", "float", "double", "int", "long"}
