// This file takes the place of the Go runtime's netpoll_epoll.go when the library is built.
//
// Go's timers sleep in its network poller, and the usual poller holds two descriptors. It ends the
// process if it cannot open them, or when the program closes them. Ferry polls no files, so this one
// only sleeps, on a futex. The runtime's netpoll.go says what each function must do.

package runtime

import "internal/runtime/atomic"

// pollBroken is 1 from a netpollBreak until the sleep that it ends.
var pollBroken uint32

func netpollinit() {}

func netpollIsPollDescriptor(uintptr) bool { return false }

// netpollopen refuses as epoll does for a regular file, so package os uses blocking calls.
func netpollopen(uintptr, *pollDesc) uintptr {
	const notPermitted = 1
	return notPermitted
}

func netpollclose(uintptr) uintptr { return 0 }

func netpollarm(*pollDesc, int) {}

func netpollBreak() {
	if atomic.Cas(&pollBroken, 0, 1) {
		futexwakeup(&pollBroken, 1)
	}
}

func netpoll(delay int64) (gList, int32) {
	if delay != 0 {
		futexsleep(&pollBroken, 0, delay)
		atomic.Store(&pollBroken, 0)
	}
	return gList{}, 0
}
