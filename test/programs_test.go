// Package test runs programs compiled by real clang on each device.
package test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestPrograms(t *testing.T) {
	repeat, err := strconv.Atoi(cmp.Or(os.Getenv("FERRY_TEST_REPEAT"), "1"))
	if err != nil || repeat < 1 {
		t.Fatal("FERRY_TEST_REPEAT must be a positive number")
	}
	sources, err := filepath.Glob("programs/*.c*")
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs found: %v", err)
	}
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := readHeader(t, source)
			for _, device := range harness.Devices() {
				for _, clang := range harness.TargetOf(device).Clangs() {
					t.Run(fmt.Sprintf("%s/clang%d", device, clang), func(t *testing.T) {
						testProgram(t, source, h, device, clang, repeat)
					})
				}
			}
		})
	}
}

func testProgram(t *testing.T, source string, h header, device string, clang, repeat int) {
	h.devices.skipUnlessAllows(t, device)
	h.clangs.skipUnlessAllows(t, strconv.Itoa(clang))

	build := harness.Build{Source: source, Clang: clang, Target: harness.TargetOf(device), Flags: h.flags}
	argv := []string{harness.Compile(t, build)}
	if h.libraryMacro != "" {
		build.Shared, build.Flags = true, append([]string{"-D" + h.libraryMacro}, h.flags...)
		argv = append(argv, harness.Compile(t, build))
	}
	devices := strings.Join(slices.Repeat([]string{device}, h.copies), ",")
	command := harness.Command{Argv: argv, Env: append([]string{"OMP_TARGET_OFFLOAD=mandatory"}, h.env...)}
	for range repeat {
		harness.Run(t, devices, command).WantOK(t).WantStderr(t, h.stderr...)
	}
}
