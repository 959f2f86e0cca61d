// Package standin runs programs on the real cuda back end over a stand-in for NVIDIA's driver.
// README.md says what the stand-in checks.
package standin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"ferry/internal/device/image"
	"ferry/test/harness"
)

// Driver is the machine that the stand-in shows. The zero value has one sm_90 GPU that works.
type Driver struct {
	GPUs        []int  // compute capabilities, such as 80; empty but not nil for none
	Memory      int    // bytes on each GPU; 8 GiB if zero
	ReachesHost bool   // the GPUs can reach pageable memory
	Eager       bool   // work starts when it is enqueued, and not when it is polled
	Old         bool   // it has neither graphs nor writes by streams
	WSL         bool   // the host may not touch managed memory while a kernel runs
	Fail        string // a symbol, to fail every call of it, or "symbol:N" for its Nth call
	Error       int    // the CUresult of that failure; CUDA_ERROR_UNKNOWN if zero
}

// Call is one call that reached the driver. A poll counts only when it succeeds.
type Call struct {
	Name    string
	GPU     int      // the current context's, or -1
	Details []string // see README.md
}

// Calls is what a program asked of the driver, in order.
type Calls []Call

// Named returns the calls of one symbol.
func (all Calls) Named(name string) (named Calls) {
	for _, call := range all {
		if call.Name == name {
			named = append(named, call)
		}
	}
	return named
}

// Env returns the settings that give a process this driver.
func (d Driver) Env(t testing.TB) []string {
	t.Helper()
	flags := []string{"-O0", "-Wall", "-Werror", "-isystem", filepath.Join(harness.CUDAPath(), "include")}
	if d.Old {
		flags = append(flags, "-DOLD_DRIVER")
	}
	library := harness.Compile(t, harness.Build{
		Source: harness.Path("test/standin/libcuda/libcuda.cpp"), Target: harness.Host, Shared: true, Flags: flags,
	})
	folder := t.TempDir()
	check(t, os.Symlink(library, filepath.Join(folder, "libcuda.so.1")))
	env := []string{"LD_LIBRARY_PATH=" + folder, "STANDIN_FAIL=" + d.Fail}
	if d.GPUs != nil {
		env = append(env, "STANDIN_GPUS="+strings.Trim(fmt.Sprint(d.GPUs), "[]")+" 0")
	}
	for name, number := range map[string]int{"STANDIN_MEMORY": d.Memory, "STANDIN_ERROR": d.Error} {
		if number != 0 {
			env = append(env, name+"="+strconv.Itoa(number))
		}
	}
	for name, on := range map[string]bool{"STANDIN_REACHES_HOST": d.ReachesHost, "STANDIN_EAGER": d.Eager, "STANDIN_WSL": d.WSL} {
		if on {
			env = append(env, name+"=1")
		}
	}
	return env
}

// Run runs a program under `ferry run`, and fails the test if the driver was misused.
func (d Driver) Run(t testing.TB, c harness.Command) harness.Result {
	t.Helper()
	c.Env = append(d.Env(t), c.Env...)
	result := harness.Run(t, "", c)
	if strings.Contains(result.Stderr, "stand-in libcuda: misuse") {
		t.Fatalf("the driver was misused: %s", result)
	}
	return result
}

// Trace is Run, and also returns the calls that reached the driver.
func (d Driver) Trace(t testing.TB, c harness.Command) (harness.Result, Calls) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "calls")
	c.Env = append([]string{"STANDIN_LOG=" + log}, c.Env...)
	result := d.Run(t, c)
	text, err := os.ReadFile(log)
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	var calls Calls
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		gpu, err := strconv.Atoi(fields[1])
		check(t, err)
		calls = append(calls, Call{fields[0], gpu, fields[2:]})
	}
	return result, calls
}

// Disguise returns a copy of a program or library whose x86-64 image claims to be built for an
// NVIDIA architecture, such as 90. The stand-in runs such an image, so no second build is needed.
func Disguise(t testing.TB, program string, capability int) string {
	t.Helper()
	return EditImages(t, program, func(header *elf.Header64) {
		header.Machine, header.Flags = uint16(elf.EM_CUDA), uint32(capability)
	})
}

// EditImages returns a copy of a program with the header of each device image changed.
func EditImages(t testing.TB, program string, edit func(*elf.Header64)) string {
	t.Helper()
	images, err := image.Embedded(program)
	check(t, err)
	code, err := os.ReadFile(program)
	check(t, err)
	for _, embedded := range images {
		place := code[bytes.Index(code, embedded):]
		var header elf.Header64
		_, err = binary.Decode(place, binary.LittleEndian, &header)
		check(t, err)
		edit(&header)
		_, err = binary.Encode(place, binary.LittleEndian, &header)
		check(t, err)
	}
	return harness.WriteFile(t, filepath.Base(program), string(code))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
