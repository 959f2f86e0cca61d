package abi

import (
	"bytes"

	"golang.org/x/sys/unix"
)

const (
	pageBytes = 4096
	// longestText bounds a description: clang's hold a path and a function's name.
	longestText = 64 << 10
)

// Peek copies the bytes at a for as far as they can be read, and returns how many. It is for
// addresses that may be stale: it costs a system call, and never faults.
func (a HostAddr) Peek(into []byte) int {
	if len(into) == 0 {
		return 0
	}
	local := []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}}
	count, _ := unix.ProcessVMReadv(unix.Gettid(), local, []unix.RemoteIovec{{Base: uintptr(a), Len: len(into)}}, 0)
	return max(count, 0)
}

// peekDescription returns the ";...;;" at a, or "" if dlclose has taken it away.
func (a HostAddr) peekDescription() string {
	var text []byte
	for a != 0 && len(text) < longestText {
		page := make([]byte, pageBytes-(int(a)+len(text))%pageBytes)
		if (a + HostAddr(len(text))).Peek(page) < len(page) {
			break
		}
		part, _, ended := bytes.Cut(page, []byte{0})
		if text = append(text, part...); ended {
			if bytes.HasPrefix(text, []byte(";")) && bytes.HasSuffix(text, []byte(";;")) {
				return string(text)
			}
			break
		}
	}
	return ""
}
