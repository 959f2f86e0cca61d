package addr

import "golang.org/x/sys/unix"

// Peek copies the bytes at a for as far as they can be read, and returns how many. It is for
// addresses that may be stale: it costs a system call, and never faults.
func (a Host) Peek(into []byte) int {
	if len(into) == 0 {
		return 0
	}
	local := []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}}
	count, _ := unix.ProcessVMReadv(unix.Gettid(), local, []unix.RemoteIovec{{Base: uintptr(a), Len: len(into)}}, 0)
	return max(count, 0)
}
