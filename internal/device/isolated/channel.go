package isolated

// #include <unistd.h>
// #include "host.h"
import "C"

import (
	"errors"
	"os"

	"ferry/internal/core/addr"
)

// channel reaches one thread of the worker.
type channel = C.worker_channel

// ask sends a channel's request, and returns when the worker has answered or died.
func (d *Device) ask(c *channel, request C.worker_request) error {
	c.request = request
	for state, send := C.worker_state(C.WORKER_BUSY), true; state == C.WORKER_BUSY; send = false {
		if state = C.isolated_step(c, C.bool(send)); state == C.WORKER_ANSWERED {
			break
		}
		if gone, err := d.forwardOutput(); err != nil {
			return err
		} else if gone && state == C.WORKER_BUSY {
			return d.lastWords()
		}
	}
	if c.failed != 0 {
		return errors.New(C.GoString(&c.text[0]))
	}
	return nil
}

// forwardOutput passes on what the worker has written, and finds out whether it has ended.
func (d *Device) forwardOutput() (gone bool, _ error) {
	for i, stream := range d.streams {
		switch pipe, err := stream.Number(); {
		case errors.Is(err, os.ErrNotExist), err != nil && d.control().fault.signal != 0: // /proc denies an ended process's files
			gone = true
		case err != nil:
			return false, err
		case !bool(C.isolated_forward(C.int(pipe), C.int(C.STDOUT_FILENO+i))):
			gone = true
		}
	}
	return gone, nil
}

// askMain sends a request that is no kernel, and returns the answer's two words.
func (d *Device) askMain(request C.worker_request, address, size uintptr, text string) (_, _ uintptr, err error) {
	d.mainLock.Lock()
	defer d.mainLock.Unlock()
	c := &d.control().main
	c.address, c.size = C.uintptr_t(address), C.uintptr_t(size)
	copy(addr.Of(&c.text).Bytes(uintptr(len(c.text)-1)), text+"\x00")
	err = d.ask(c, request)
	return uintptr(c.address), uintptr(c.size), err
}

// takeChannel returns an idle channel, and starts a thread for a new one if there is none.
func (d *Device) takeChannel() (*channel, error) {
	if c := d.idle.Pop(); c != nil {
		return c, nil
	}
	address, err := d.channels.take(C.sizeof_worker_channel)
	if err != nil {
		return nil, err
	}
	c := addr.At[channel](d.View(address))
	C.isolated_prepare(c)
	_, _, err = d.askMain(C.OPEN_CHANNEL, uintptr(address), 0, "")
	return c, err
}
