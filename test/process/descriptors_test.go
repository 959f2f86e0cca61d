package process

import (
	"strings"
	"testing"

	"ferry/test/harness"
)

// closing has the steps of descriptors.c: (c)lose, use the numbers for (f)iles or (p)ipes, (o)ffload, (l)oad and (u)nload.
func closing(t *testing.T, clang int, steps string) []string {
	t.Helper()
	return []string{compileWith(t, clang, "descriptors.c"), steps, compileWith(t, clang, "descriptors.c", "-DLIBRARY")}
}

func TestAProgramMayCloseAndReuseEveryDescriptor(t *testing.T) {
	onEachCPUDevice(t, func(t *testing.T, device string) {
		for _, clang := range harness.X86.Clangs() {
			for _, steps := range []string{"co", "oc", "ocf", "ococo", "ocfo", "ocpo", "lcfuo", "oclucfl"} {
				result := harness.Run(t, device, harness.Command{Argv: closing(t, clang, steps)}).WantOK(t)
				if want := strings.Repeat("kernel\nhost\n", strings.Count(steps, "o")) + "ok\n"; result.Stdout != want || result.Stderr != "" {
					t.Errorf("want only %q: %s", want, result)
				}
			}
		}
	})
}

func TestAFaultIsReportedAfterDescriptorsAreClosed(t *testing.T) {
	onEachCPUDevice(t, func(t *testing.T, device string) {
		for _, steps := range []string{"ocx", "ocpx", "oclx"} {
			harness.Run(t, device, harness.Command{Argv: closing(t, 19, steps)}).
				WantFailure(t, "null-pointer: the kernel at descriptors.c:", "access at descriptors.c:").WantStdout(t, "last words\n")
		}
	})
}

func TestToolsOutlastTheProgramsClosing(t *testing.T) {
	onEachCPUDevice(t, func(t *testing.T, device string) {
		profile := []string{"profile", "--device", device, "-o", t.TempDir()}
		// Three rounds of 3,000 mappings are all in the log.
		harness.Ferry(t, harness.Command{Argv: append(profile, closing(t, 19, "ocfocpoc")...)}).WantOK(t).WantStderr(t, "9,000")
		if device == "isolated" {
			harness.Ferry(t, harness.Command{Argv: append([]string{"check"}, closing(t, 19, "ocfocpoc")...)}).WantOK(t)
			harness.Ferry(t, harness.Command{Argv: append([]string{"check"}, closing(t, 19, "ocfx")...)}).WantFailure(t, "null-pointer")
		}
	})
}
