package loader

import "sync"

// inMemory has the bytes of each file in memory that is loaded, by path. The path itself leads through
// a descriptor, which the program may have closed or used again.
var inMemory sync.Map

// Remember notes the bytes that a path in /proc stands for, until Forget.
func Remember(path string, bytes []byte) { inMemory.Store(path, bytes) }

// Forget undoes Remember.
func Forget(path string) { inMemory.Delete(path) }

// Bytes returns the file of an object that was loaded from memory, or nil.
func (o Object) Bytes() []byte {
	found, _ := inMemory.Load(o.Path)
	bytes, _ := found.([]byte)
	return bytes
}
