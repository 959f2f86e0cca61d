package image_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"ferry/internal/core/request"
	"ferry/internal/device/image"
	"ferry/internal/front/llvm"
	"ferry/test/harness"
	"ferry/test/testdevice"
)

func imagesOf(t testing.TB, target harness.Target, flags ...string) [][]byte {
	t.Helper()
	images, err := image.Embedded(harness.Compile(t, harness.Build{Source: "testdata/kernels.c", Target: target, Flags: flags}))
	if err != nil || len(images) == 0 {
		t.Fatalf("found %d images: %v", len(images), err)
	}
	return images
}

func parsed(t *testing.T, target harness.Target) (images []*image.Image) {
	t.Helper()
	for _, data := range imagesOf(t, target) {
		i, err := image.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		images = append(images, i)
	}
	return images
}

func TestClangsImagesAreIdentifiedAndRead(t *testing.T) {
	var names []string
	for _, i := range append(parsed(t, harness.SM90AndX86), parsed(t, harness.GFX90A)...) {
		names = append(names, string(i.Target)+" "+i.Arch)
		if contents, _ := i.Contents("answer"); !bytes.Equal(contents, []byte{42, 0, 0, 0}) {
			t.Errorf("in %v the global holds %v", i, contents)
		}
		if _, found := i.Contents("absent"); found || (llvm.Convention19{}).Traits(i, "absent").Mode != request.Bare {
			t.Errorf("%v has a symbol that the program lacks", i)
		}
		if i.Target != image.X86 {
			wantEnvironments(t, i)
		}
	}
	if slices.Sort(names); !slices.Equal(names, []string{"amdgcn gfx90a", "nvptx64 sm_90", "x86-64 "}) {
		t.Errorf("the images are %q", names)
	}
}

func wantEnvironments(t *testing.T, i *image.Image) {
	t.Helper()
	environment := func(function string) request.Traits {
		for name := range i.Symbols() {
			if kernel, is := strings.CutSuffix(name, "_kernel_environment"); is && strings.Contains(name, function) {
				return llvm.Convention19{}.Traits(i, kernel)
			}
		}
		t.Fatalf("%v has no kernel of %s", i, function)
		return request.Traits{}
	}
	if e := environment("_sum_"); e.Mode != request.SPMD || e.MaxThreads != 96 || e.ReductionBytes != 8 || e.ReductionSlots < 1 {
		t.Errorf("in %v the reduction has %+v", i, e)
	}
	if e := environment("_serial_"); e.Mode != request.Generic && e.Mode != request.GenericSPMD || e.ReductionBytes != 0 {
		t.Errorf("in %v the serial region has %+v", i, e)
	}
}

const jit = "-fopenmp-target-jit"

func TestBitcodeIsIdentified(t *testing.T) {
	for _, target := range []harness.Target{harness.X86, harness.SM90, harness.GFX90A} {
		i, err := image.Parse(imagesOf(t, target, jit)[0])
		if err != nil {
			t.Fatal(err)
		}
		variables, _ := i.Names()
		if i.String() != string(target)+" bitcode" || i.Bitcode.LLVM != 19 || !slices.Contains(variables, "answer") {
			t.Errorf("for %s got %v from LLVM %d, with the variables %v", target, i, i.Bitcode.LLVM, variables)
		}
	}
}

func TestAnImageCutShortAnywhereIsRefused(t *testing.T) {
	for _, data := range slices.Concat(imagesOf(t, harness.SM90AndX86), imagesOf(t, harness.GFX90A), imagesOf(t, harness.X86, jit)) {
		for length := 0; length < len(data); length += 1 + min(length, len(data)-length)/16 {
			if i, err := image.Parse(data[:length]); !errors.Is(err, image.ErrTruncated) {
				t.Fatalf("%d of %d bytes gave %v, %v", length, len(data), i, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(testdevice.Image([]request.Entry{{Name: "k_kernel_environment", Size: 48}, {Name: "k"}}))
	f.Add([]byte("BC\xc0\xde"))
	for _, data := range imagesOf(f, harness.SM90AndX86) {
		f.Add(data)
	}
	f.Add(imagesOf(f, harness.SM90, jit)[0])
	f.Fuzz(func(t *testing.T, data []byte) {
		i, err := image.Parse(data)
		if err != nil {
			if !errors.Is(err, image.ErrTruncated) {
				t.Fatalf("the error %q does not say what to do", err)
			}
			return
		}
		if i.String() == "" {
			t.Error("the image has no name for a report")
		}
		for name, symbol := range i.Symbols() {
			if contents, found := i.Contents(name); found && uint64(len(contents)) != symbol.Size {
				t.Errorf("%s has %d bytes, and its contents %d", name, symbol.Size, len(contents))
			}
			i.ParameterBytes(name)
			llvm.Convention19{}.Traits(i, strings.TrimSuffix(name, "_kernel_environment"))
		}
	})
}

func container(version uint32, contents string) []byte {
	const entryAt, imageAt = 32, 72
	data := binary.LittleEndian.AppendUint32([]byte("\x10\xff\x10\xad"), version)
	sizeOrCount := map[uint32]int{1: imageAt - entryAt, 2: 1}[version]
	for _, word := range []int{imageAt + len(contents), entryAt, sizeOrCount, 0, 0, 0, imageAt, len(contents)} {
		data = binary.LittleEndian.AppendUint64(data, uint64(word))
	}
	return append(data, contents...)
}

func TestContainersAreUnwrappedInOrder(t *testing.T) {
	images, err := image.Unwrap(slices.Concat(container(1, "one"), make([]byte, 5), container(2, "two")))
	if err != nil || string(bytes.Join(images, []byte(" "))) != "one two" {
		t.Errorf("got %q, %v", images, err)
	}
}

func TestABadContainerIsRefused(t *testing.T) {
	whole := container(1, "image")
	for length := 1; length < len(whole); length++ {
		if _, err := image.Unwrap(whole[:length]); !errors.Is(err, image.ErrTruncated) {
			t.Errorf("%d bytes gave %v", length, err)
		}
	}
	_, err := image.Unwrap(container(7, "image"))
	if unknown, is := errors.AsType[*image.VersionError](err); !is || unknown.Version != 7 {
		t.Errorf("version 7 gave %v", err)
	}
}

func FuzzUnwrap(f *testing.F) {
	f.Add(slices.Concat(container(1, "one"), container(1, "")))
	f.Add(container(2, "image"))
	f.Fuzz(func(t *testing.T, data []byte) {
		images, err := image.Unwrap(data)
		if _, unknown := errors.AsType[*image.VersionError](err); err != nil && !unknown && !errors.Is(err, image.ErrTruncated) {
			t.Fatalf("the error %q does not say what to do", err)
		}
		if total := len(bytes.Join(images, nil)); total > len(data) {
			t.Errorf("%d bytes hold %d of images", len(data), total)
		}
	})
}
