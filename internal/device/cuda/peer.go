package cuda

import (
	"ferry/internal/core/addr"
	"ferry/internal/device"
)

// IsPeer reports whether the other device is NVIDIA's too. The driver copies between any two of those.
func (g *gpu) IsPeer(other device.Device) bool {
	_, is := other.(*gpu)
	return is
}

// CopyFromPeer goes straight from one GPU to the other where they are connected so. If they are not, or
// the driver refuses to map one into the other, it goes through the driver's own buffers on the host.
func (g *gpu) CopyFromPeer(in device.Queue, to addr.Device, other device.Device, from addr.Device, size uintptr) error {
	q, peer := in.(*queue), other.(*gpu)
	if _, tried := g.peers.LoadOrStore(peer, nil); !tried {
		if can, err := query[int32](0, cuDeviceCanAccessPeer, 0, 0, g.handle, peer.handle); err == nil && can != 0 {
			g.status(cuCtxEnablePeerAccess, uintptr(peer.context), 0)
		}
	}
	q.copying = true
	return q.call(cuMemcpyPeerAsync, uintptr(to), uintptr(g.context), uintptr(from), uintptr(peer.context), size, q.stream)
}
