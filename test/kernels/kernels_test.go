package kernels

import (
	"slices"
	"testing"

	"ferry/test/harness"
)

// With no GPU, this still shows that each program compiles and links.
func TestOnNVIDIA(t *testing.T) {
	Test(t, harness.SM90, func(t *testing.T, c harness.Command) harness.Result {
		t.Helper()
		if !slices.Contains(harness.Devices(), "cuda") {
			t.Skip("it compiled and linked; running it needs an NVIDIA GPU")
		}
		return harness.Run(t, "cuda", c)
	})
}
