// Package process tests Ferry as a guest: of a program that exits at any time, closes its descriptors, or runs under low limits.
package process

import (
	"slices"
	"testing"

	"ferry/test/harness"
)

func compile(t *testing.T, source string, flags ...string) string {
	t.Helper()
	return compileWith(t, 19, source, flags...)
}

func compileWith(t *testing.T, clang int, source string, flags ...string) string {
	t.Helper()
	shared := slices.Contains(flags, "-DLIBRARY")
	return harness.Compile(t, harness.Build{Source: "testdata/" + source, Clang: clang, Flags: append(flags, "-w"), Shared: shared})
}

func onEachCPUDevice(t *testing.T, test func(t *testing.T, device string)) {
	t.Helper()
	for _, device := range harness.CPUDevices {
		t.Run(device, func(t *testing.T) {
			if !slices.Contains(harness.Devices(), device) {
				t.Skip("FERRY_TEST_DEVICES leaves this device out")
			}
			test(t, device)
		})
	}
}
