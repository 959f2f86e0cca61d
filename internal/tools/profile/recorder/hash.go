package recorder

import (
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"ferry/internal/host/rescue"
)

// pieceBytes is the least that repays waking another thread.
const pieceBytes = 2 << 20

var seed = maphash.MakeSeed()

// hashPiece takes the bytes as a string, which maphash reads in one pass and not 128 bytes at a time.
// Bytes at a null pointer must fault, to be reported as the program's, where unsafe.String would panic.
func hashPiece(data []byte) uint64 {
	return maphash.Comparable(seed, *(*string)(unsafe.Pointer(&data)))
}

// hash returns a fingerprint of data, which is never 0 and holds only within this process.
func hash(data []byte) uint64 {
	if len(data) < 2*pieceBytes {
		return hashPiece(data) | 1
	}
	pieces := (len(data) + pieceBytes - 1) / pieceBytes
	var next, sum atomic.Uint64
	work := func() {
		for piece := int(next.Add(1)) - 1; piece < pieces; piece = int(next.Add(1)) - 1 {
			part := data[piece*pieceBytes : min((piece+1)*pieceBytes, len(data))]
			sum.Add(maphash.Comparable(seed, [2]uint64{uint64(piece), hashPiece(part)}))
		}
	}
	var helpers sync.WaitGroup
	for range min(pieces, runtime.NumCPU(), 8) - 1 {
		helpers.Add(1)
		rescue.Go(func() {
			work()
			helpers.Done()
		})
	}
	work()
	helpers.Wait()
	return sum.Load() | 1
}
