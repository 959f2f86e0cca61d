package device

// Streamer is a device that the program's own libraries, such as cuBLAS, work on through streams. A stream is
// the vendor's handle, and 0 is the default one.
type Streamer interface {
	// Handles returns the address of the vendor's number for the device, and its context if it has one.
	Handles() (device, context uintptr)
	NewStream() (uintptr, error)
	// IsIdle reports whether all the work in a stream is complete.
	IsIdle(stream uintptr) (bool, error)
	// QueueIn returns a queue whose work goes into the stream, or nil if the back end cannot put work there.
	QueueIn(stream uintptr) Queue
}

// Sharer is a device whose driver's context the program's libraries use too.
type Sharer interface {
	// MakeCurrent directs the calling thread's library calls to the device.
	MakeCurrent() error
	// Synchronize waits for all work on the device, whoever asked for it.
	Synchronize() error
}
