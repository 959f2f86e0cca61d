package jit

import (
	"testing"

	"ferry/internal/device/image"
)

func TestTheNearestBitcodeIsChosen(t *testing.T) {
	images := []*image.Image{{Target: image.NVIDIA, Arch: "sm_80"}, {Target: image.X86}}
	for target, archs := range map[image.Target][]string{image.NVIDIA: {"sm_90a", "sm_100", "sm_70"}, image.AMD: {"gfx942", "gfx90a"}} {
		for _, arch := range archs {
			images = append(images, &image.Image{Target: target, Arch: arch, Bitcode: &image.Bitcode{}})
		}
	}
	for arch, want := range map[string]string{
		"sm_60": "sm_70", "sm_80": "sm_70", "sm_90": "sm_90a", "sm_120": "sm_100",
		"gfx908": "gfx90a", "gfx90a:xnack-": "gfx90a", "gfx950": "gfx942", "gfx1100": "none", "x86-64": "none",
	} {
		got := "none"
		if chosen := Choose(images, arch); chosen != nil {
			got = chosen.Arch
		}
		if got != want {
			t.Errorf("%s gets %s, want %s", arch, got, want)
		}
	}
}
