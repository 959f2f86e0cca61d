package cuda

import (
	"ferry/internal/core/addr"
	"ferry/internal/device"
)

func (g *gpu) Handles() (_, _ uintptr) { return uintptr(addr.Of(&g.handle)), uintptr(g.context) }

func (g *gpu) NewStream() (uintptr, error) {
	return query[uintptr](g.context, cuStreamCreate, 0, 0, CU_STREAM_NON_BLOCKING)
}

func (g *gpu) IsIdle(stream uintptr) (bool, error) { return g.poll(cuStreamQuery, stream) }

func (g *gpu) QueueIn(stream uintptr) device.Queue {
	q := g.queueIn(stream)
	q.lend()
	return q
}

func (g *gpu) MakeCurrent() error { return context(0).call(cuCtxSetCurrent, uintptr(g.context)) }

func (g *gpu) Synchronize() error { return g.call(cuCtxSynchronize) }

// lend gives up the flag, since another library's work can follow any write of it.
func (q *queue) lend() {
	q.flag.forget()
	q.flag.unusable = true
}

// The identifiers of OpenMP's Additional Definitions.
const (
	foreignRuntimeCUDA = 1
	vendorNVIDIA       = 11
)

func (q *queue) Native() device.Native {
	q.lend()
	return device.Native{
		RuntimeID: foreignRuntimeCUDA, Runtime: "cuda", VendorID: vendorNVIDIA, Vendor: "nvidia",
		Device: q.gpu.handle, Context: uintptr(q.gpu.context), Queue: q.stream,
	}
}
