// Package devicelib holds the code that runs on a device.
package devicelib

import "embed"

// GPU is the source of the device runtime for GPUs, which the user's own clang builds.
//
//go:embed gpu
var GPU embed.FS
