package codeobject

import (
	"bytes"
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"ferry/internal/device/image"
	"ferry/test/harness"
)

const kernelSource = `
static int depth(int n) { return n < 2 ? n : depth(n - 1) * depth(n - 2) + n; }
kernel void scale(global int *out, short factor) {
  local volatile int shared[100];
  shared[factor] = __builtin_amdgcn_workgroup_size_x();
  *out = depth(shared[3]);
}`

func compile(t testing.TB, target string, version int) *image.Image {
	t.Helper()
	llvm := harness.FindLLVM(t, 19)
	clang := exec.Command(llvm.Tool("clang"), "-O1", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-mcpu="+target,
		fmt.Sprint("-mcode-object-version=", version), "-w",
		harness.WriteFile(t, "scale.cl", kernelSource), "-o", "-")
	var messages bytes.Buffer
	clang.Stderr = &messages
	data, err := clang.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &messages)
	}
	compiled, err := image.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestReadsWhatClangWrites(t *testing.T) {
	for _, c := range []struct {
		target  string
		version int
	}{{"gfx90a", 5}, {"gfx90a:sramecc+:xnack-", 6}, {"gfx942:xnack+", 5}, {"gfx942", 6}} {
		compiled := compile(t, c.target, c.version)
		object, err := Read(compiled)
		if err != nil {
			t.Fatal(err)
		}
		if object.Target.String() != c.target || compiled.Arch != c.target || object.Version != c.version {
			t.Errorf("%v was read as %v (%s in its header), version %d", c, object.Target, compiled.Arch, object.Version)
		}
		k := object.Kernels["scale"]
		explicit := []Argument{{"global_buffer", 0, 8}, {"by_value", 8, 2}}
		if !reflect.DeepEqual(k.Explicit, explicit) || k.Hidden[3] != (Argument{"hidden_group_size_x", 16 + 12, 2}) ||
			k.GroupBytes != 400 || k.PrivateBytes == 0 || k.MaxThreads != 256 || k.Descriptor != "scale.kd" {
			t.Errorf("%v has the kernel %+v", c, k)
		}
	}
}

func TestOldVersionIsRefusedWithItsFix(t *testing.T) {
	if _, err := Read(compile(t, "gfx90a", 4)); err == nil || !strings.Contains(err.Error(), "version 4") ||
		!strings.Contains(err.Error(), "-mcode-object-version=5") {
		t.Errorf("got %v", err)
	}
}

func TestCodeRunsOnlyWhereItsFeaturesAgree(t *testing.T) {
	gpu := ParseTargetID("amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-")
	for code, want := range map[string]bool{
		"gfx90a": true, "gfx90a:xnack-": true, "gfx90a:sramecc+:xnack-": true,
		"gfx90a:xnack+": false, "gfx90a:sramecc-:xnack-": false, "gfx942": false,
		"amdgcn-amd-amdhsa-unknown-gfx90a:xnack-": true, "amdgpu9.0a-amd-amdhsa--gfx90a": true, "amdgcn-amd-amdhsa-unknown-gfx9-generic": false,
	} {
		if got := ParseTargetID(code).RunsOn(gpu); got != want {
			t.Errorf("%s runs on %v: %v", code, gpu, got)
		}
	}
}

func TestDamagedMetadataIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("\x91", 1<<20): "nests",
		"\xdd\xff\xff\xff\xff":        "unexpected EOF",
		"\x81\x01\x01":                "key",
		"\x80":                        "no processor",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.8q gave %v, want %s", text, err, want)
		}
	}
}

func FuzzNotes(f *testing.F) {
	notes, err := compile(f, "gfx90a", 5).ELF.Section(".note").Data()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(notes)
	f.Fuzz(func(t *testing.T, notes []byte) {
		object, err := parse(metadataNote(notes))
		if err != nil {
			return
		}
		for _, k := range object.Kernels {
			for _, argument := range append(k.Explicit, k.Hidden...) {
				if argument.Offset+argument.Size > k.ArgumentBytes || k.ArgumentBytes > MaxArgumentBytes {
					t.Errorf("%+v is accepted in a block of %d bytes", argument, k.ArgumentBytes)
				}
			}
		}
	})
}
