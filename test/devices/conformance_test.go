// Package devices runs the conformance suite on each back end, in the test's own process.
package devices

import (
	"os"
	"slices"
	"testing"

	"ferry/internal/device"
	"ferry/internal/device/conformance"
	"ferry/internal/device/isolated"
	"ferry/internal/device/kinds"
	"ferry/test/harness"
)

func TestConformance(t *testing.T) {
	for _, name := range harness.Devices() {
		t.Run(name, func(t *testing.T) {
			library := harness.Compile(t, harness.Build{
				Source: harness.Path("internal/device/conformance/kernels/kernels.c"), Target: harness.TargetOf(name), Shared: true,
			})
			if os.Getenv("FERRY_TEST_PACK") != "" {
				t.Skip("compiled for the bundle; it runs there")
			}
			subject := open(t, name)
			kernels, err := conformance.ImageIn(library, subject)
			if err != nil {
				t.Fatal(err)
			}
			for result := range conformance.Run(subject, kernels) {
				t.Run(result.Check, func(t *testing.T) {
					if result.Skipped != "" {
						t.Skip(result.Skipped)
					}
					if result.Err != nil {
						t.Error(result.Err)
					}
				})
			}
		})
	}
}

func open(t *testing.T, name string) device.Device {
	t.Helper()
	index := slices.IndexFunc(kinds.All, func(kind device.Kind) bool { return kind.Name == name })
	if index < 0 {
		t.Fatalf("there is no kind of device named %s", name)
	}
	isolated.Folder = harness.Tree().Lib()
	found, err := kinds.All[index].Find()
	if err == nil {
		err = found[0].Open(device.Config{Graphs: 64})
	}
	if err != nil {
		t.Fatal(err)
	}
	return found[0]
}
