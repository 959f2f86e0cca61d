// Ferry is the command line of the Ferry offload runtime. Package cli has its commands.
package main

import (
	"os"

	"ferry/internal/cli"
)

// The Makefile sets these when it links the command.
var release, commit = "0.0.0", "unknown"

func main() { os.Exit(cli.Main(release + " (commit " + commit + ")")) }
