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
	"ferry/test/standin"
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
				for _, variant := range harness.TargetOf(device).Variants() {
					t.Run(fmt.Sprintf("%s/%v", device, variant), func(t *testing.T) {
						testProgram(t, source, h, device, variant, repeat)
					})
				}
			}
			if os.Getenv("FERRY_TEST_DEVICES") == "" {
				t.Run("standin/clang19", func(t *testing.T) { testOverStandIn(t, source, h, 19, repeat, false) })
				t.Run("standin/clang22", func(t *testing.T) { testOverStandIn(t, source, h, 22, repeat, true) })
				t.Run("standin/clang23", func(t *testing.T) { testOverStandIn(t, source, h, 23, repeat, false) })
			}
		})
	}
}

func testProgram(t *testing.T, source string, h header, device string, variant harness.Variant, repeat int) {
	h.devices.skipUnlessAllows(t, device)
	h.clangs.skipUnlessAllows(t, strconv.Itoa(variant.Clang))

	devices := strings.Join(slices.Repeat([]string{device}, h.copies), ",")
	command, _ := h.command(t, source, harness.TargetOf(device), variant)
	for range repeat {
		harness.Run(t, devices, command).WantOK(t).WantStderr(t, h.stderr...)
	}
}

// testOverStandIn runs a program's x86-64 image on the cuda back end, over a driver that does its
// work as late as it may, or at once.
func testOverStandIn(t *testing.T, source string, h header, clang, repeat int, eager bool) {
	h.devices.skipUnlessAllows(t, "standin")
	h.clangs.skipUnlessAllows(t, strconv.Itoa(clang))

	command, linked := h.command(t, source, harness.X86, harness.Variant{Clang: clang})
	folder := t.TempDir()
	for i, file := range slices.Concat(command.Argv, linked) {
		disguised := filepath.Join(folder, filepath.Base(file))
		if err := os.Rename(standin.Disguise(t, file, 90), disguised); err != nil {
			t.Fatal(err)
		}
		if i < len(command.Argv) {
			command.Argv[i] = disguised
		}
	}
	driver := standin.Driver{GPUs: slices.Repeat([]int{90}, h.copies), Eager: eager}
	for range repeat {
		driver.Run(t, command).WantOK(t).WantStderr(t, h.stderr...)
	}
}

// command builds a program and its libraries, and also returns those that it is linked to.
func (h header) command(t *testing.T, source string, target harness.Target, v harness.Variant) (_ harness.Command, linked []string) {
	compile := func(isLibrary bool, macros ...string) string {
		if v.Ferry {
			macros = append(macros, "-DFERRYS_DEVICE_RUNTIME")
		}
		return harness.Compile(t, harness.Build{
			Source: source, Clang: v.Clang, Ferry: v.Ferry, Target: target, Flags: slices.Concat(v.Flags, macros, h.flags), Shared: isLibrary, Needs: linked,
		})
	}
	library := func(macro string) string { return compile(true, "-D"+macro) }
	for _, macro := range h.linked {
		linked = append(linked, library(macro))
	}
	argv := []string{compile(false)}
	for _, macro := range h.libraries {
		argv = append(argv, library(macro))
	}
	return harness.Command{Argv: argv, Env: append([]string{"OMP_TARGET_OFFLOAD=mandatory"}, h.env...)}, linked
}
