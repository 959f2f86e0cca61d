package conformance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"syscall"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/spin"
)

// A bench is what one check works with, on one goroutine. Its methods end the check on any error.
type bench struct {
	device.Device
	image    *image.Image
	queues   []device.Queue
	cleanups []func() error
}

// ending unwinds from the step that ends a check to attempt.
type ending struct{ error }

// attempt runs a check. What a failed one holds is not freed, since the device may still be using it.
func (b *bench) attempt(check func(*bench)) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case ending:
			err = reason.error
		default:
			panic(reason)
		}
	}()
	check(b)
	for _, q := range b.queues {
		b.wait(q)
	}
	for _, cleanup := range slices.Backward(b.cleanups) {
		must(cleanup())
	}
	return nil
}

func must(err error) {
	if err != nil {
		panic(ending{err})
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func want(holds bool, format string, args ...any) {
	if !holds {
		must(fmt.Errorf(format, args...))
	}
}

func wantSame[T comparable](what string, got, expected []T) {
	for i := range expected {
		if got[i] != expected[i] {
			must(fmt.Errorf("%s: element %d of %d is %v, not %v", what, i, len(expected), got[i], expected[i]))
		}
	}
}

func (b *bench) later(cleanup func() error) { b.cleanups = append(b.cleanups, cleanup) }

func (b *bench) needsGPU() {
	if !b.Info().IsGPU() {
		must(skip("only a GPU has a grid and limits on it"))
	}
}

func (b *bench) queue() device.Queue {
	b.queues = append(b.queues, get(b.NewQueue()))
	return b.queues[len(b.queues)-1]
}

func (b *bench) wait(work interface{ Poll() (bool, error) }) {
	var waiter spin.Waiter
	for !get(work.Poll()) {
		if waiter.Step() > patience {
			must(errStuck)
		}
	}
}

func (b *bench) alloc(space device.Space, size int) addr.Device {
	address := get(b.Alloc(space, uintptr(size)))
	b.later(func() error { return b.Free(space, address) })
	return address
}

// ordinary returns memory such as a program has: outside Go's heap, and unknown to the driver.
func (b *bench) ordinary(size int) []byte {
	memory := get(syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS))
	b.later(func() error { return syscall.Munmap(memory) })
	return memory
}

func (b *bench) pinned(size int) []byte {
	return addr.Host(b.alloc(device.Pinned, size)).Bytes(uintptr(size))
}

func hostAddress(memory []byte) addr.Host {
	return addr.Host(unsafe.Pointer(unsafe.SliceData(memory)))
}

func as[T any](memory []byte) []T {
	var element T
	return addr.Array[T](hostAddress(memory), len(memory)/int(unsafe.Sizeof(element)))
}

func randomize(memory []byte, seed byte) []byte {
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(memory) // it cannot fail
	return memory
}

func upload(q device.Queue, to addr.Device, from []byte) {
	must(q.CopyIn(to, hostAddress(from), uintptr(len(from))))
}

func download(q device.Queue, to []byte, from addr.Device) {
	must(q.CopyOut(hostAddress(to), from, uintptr(len(to))))
}

// read returns device memory as it is after the queue's work so far.
func (b *bench) read(q device.Queue, from addr.Device, size int) []byte {
	memory := b.ordinary(size)
	download(q, memory, from)
	b.wait(q)
	return memory
}

// load returns a started copy of the kernels.
func (b *bench) load(q device.Queue) device.Module {
	if b.image == nil {
		must(skip("the suite's kernels were not compiled"))
	}
	want(b.Runs(b.image), "the device does not accept an image for %v", b.image)
	module := get(b.Load(get(image.Parse(b.image.Bytes))))
	must(module.Start(q))
	b.wait(q)
	b.later(func() error {
		must(module.Stop(q))
		b.wait(q)
		return module.Unload()
	})
	return module
}

// kernel returns the region in a function of kernels.c.
func (b *bench) kernel(module device.Module, function string) device.Kernel {
	pattern := regexp.MustCompile(`^__omp_offloading_\w+_` + function + `_l\d+$`)
	for name := range b.image.Symbols() {
		if pattern.MatchString(name) {
			return get(module.Kernel(name))
		}
	}
	panic(ending{fmt.Errorf("the image has no kernel for %s", function)})
}

// launch runs a kernel on one team of one warp.
func (b *bench) launch(q device.Queue, kernel device.Kernel, args ...uint64) {
	must(q.Launch(b.grid(kernel, 1, cmp.Or(b.Info().WarpSize, 1), args...)))
}

func (b *bench) grid(kernel device.Kernel, teams, threads int, args ...uint64) *device.Launch {
	const noEnvironment = 0 // only a teams reduction needs one
	place := 0
	if _, isLast := b.image.Symbols()["environment_is_last"]; isLast {
		place = len(args)
	}
	return &device.Launch{
		Kernel: kernel, Args: slices.Insert(slices.Clone(args), place, noEnvironment),
		Teams: [3]uint32{uint32(teams), 1, 1}, Threads: [3]uint32{uint32(threads), 1, 1},
	}
}
