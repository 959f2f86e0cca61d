package hsa

/*
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

// An x86-64 list of arguments whose registers are used up reads each further one from a word in memory.
static void ferry_print_words(const char *format, uint64_t *words) {
  va_list list = {{.gp_offset = 48, .fp_offset = 176, .overflow_arg_area = words}};
  vprintf(format, list);
}
*/
import "C"

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

// Symbols of Ferry's device runtime. The link keeps the second only in an image that prints.
const (
	printRingSymbol  = "__ferry_print_ring"
	printCallsSymbol = "__ferry_print_calls"
)

// printRing is the PrintRing of devicelib/gpu/printf.c, in pinned memory.
type printRing struct {
	printed atomic.Uint64
	slots   [1024]struct {
		isFull atomic.Uint64
		values [32]C.uint64_t
		text   [1784]C.char
	}
}

// printer writes what a GPU's kernels print to the program's standard output. Whoever waits for the GPU does it.
type printer struct {
	isNeeded atomic.Bool
	lock     sync.Mutex
	rings    []*printRing
}

func (p *printer) flush() {
	if !p.isNeeded.Load() {
		return
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, ring := range p.rings {
		for range ring.slots { // so that a kernel that never stops printing cannot hold the thread
			slot := &ring.slots[ring.printed.Load()%uint64(len(ring.slots))]
			if slot.isFull.Load() == 0 {
				break
			}
			C.ferry_print_words(&slot.text[0], &slot.values[0])
			slot.isFull.Store(0)
			ring.printed.Add(1)
		}
	}
}

// givePrintRing lets the module's kernels print, if any does.
func (m *module) givePrintRing(q device.Queue) (err error) {
	if _, prints := m.image.Symbols()[printCallsSymbol]; !prints {
		return nil
	}
	address, err := m.gpu.allocateOnHost(m.gpu.pinnedPool, unsafe.Sizeof(*m.printRing))
	if err != nil {
		return err
	}
	clear(address.Bytes(unsafe.Sizeof(*m.printRing)))
	m.printRing = addr.At[printRing](address)
	p := &m.gpu.printer
	p.lock.Lock()
	p.rings = append(p.rings, m.printRing)
	p.lock.Unlock()
	p.isNeeded.Store(true)
	return write(q, m.optionalGlobal(printRingSymbol), uint64(address))
}

func (m *module) takePrintRingBack() error {
	if m.printRing == nil {
		return nil
	}
	p := &m.gpu.printer
	p.lock.Lock()
	defer p.lock.Unlock()
	p.rings = slices.DeleteFunc(p.rings, func(ring *printRing) bool { return ring == m.printRing })
	return poolFree.call(uintptr(unsafe.Pointer(m.printRing)))
}
