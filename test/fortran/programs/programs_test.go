package programs

import (
	"slices"
	"testing"

	"ferry/test/harness"
)

func TestOnEachDevice(t *testing.T) {
	for _, device := range harness.Devices() {
		t.Run(device, func(t *testing.T) {
			Test(t, harness.TargetOf(device), []string{"-O0", "-O2"}, func(t *testing.T, c harness.Command) harness.Result {
				t.Helper()
				return harness.Run(t, device, c)
			})
		})
	}
}

func TestEachBuildsForNVIDIA(t *testing.T) {
	if slices.Contains(harness.Devices(), "cuda") {
		t.Skip("TestOnEachDevice runs them there")
	}
	Test(t, harness.SM90, []string{"-O2"}, func(t *testing.T, _ harness.Command) harness.Result {
		t.Helper()
		t.Skip("it compiled and linked; running it needs an NVIDIA GPU")
		return harness.Result{}
	})
}
