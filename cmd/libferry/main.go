// Libferry is the runtime as a shared library. exports.h lists the C symbols that programs call, and the
// packages imported here define them.
package main

import "C"

import (
	_ "ferry/internal/front/llvm/entry"
	_ "ferry/internal/front/openacc/entry"
)

func main() {}
