package cuda

import (
	"errors"

	"ferry/internal/device/image"
)

var errRPC = errors.New("the image needs the host's RPC server, through which the GPU's C library does printf, files and malloc; " +
	"Ferry does not provide that on NVIDIA GPUs, so link without that library or run with FERRY_DEVICE=cpu")

// callsHost reports whether an image has a client of LLVM's RPC. The driver does not say where a kernel faulted, so
// the image is refused as a whole. Since LLVM 20, its device runtime can leave a client in an image that never uses it.
func callsHost(i *image.Image) bool {
	_, hasPointer := i.Symbols()[image.RPCPointer]
	return hasPointer || i.Mentions(image.RPCClient)
}
