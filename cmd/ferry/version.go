package main

import "fmt"

// The Makefile sets these when it links the command.
var release, commit = "0.0.0", "unknown"

func version() string { return fmt.Sprintf("%s (commit %s)", release, commit) }
