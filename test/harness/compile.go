package harness

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Target is the architecture of a program's device image.
type Target string

const (
	X86    Target = "x86-64"
	SM90   Target = "sm_90"
	GFX90A Target = "gfx90a"
	// SM90AndX86 gives both images, as `ferry cc` does.
	SM90AndX86 Target = "sm_90+x86-64"
	// CUDAViaLLVM compiles a .cpp file as CUDA for sm_90, to be launched through the offload runtime.
	CUDAViaLLVM Target = "cuda-via-llvm"
	// Host gives no device image: for tools, stand-in drivers and other plain C.
	Host Target = "host"
)

// TargetOf returns the target whose images run on a kind of device.
func TargetOf(device string) Target {
	switch device {
	case "cuda":
		return SM90
	case "hsa":
		return GFX90A
	}
	return X86
}

// Clangs returns the versions of clang that Debian packages with support for the target.
func (t Target) Clangs() []int {
	if t == SM90 || t == SM90AndX86 || t == GFX90A {
		return []int{19}
	}
	var versions []int
	for text := range strings.SplitSeq(cmp.Or(os.Getenv("FERRY_TEST_CLANG"), "19,22"), ",") {
		versions = append(versions, must(strconv.Atoi(text)))
	}
	return versions
}

// Build says how to compile one source file. The program links to LLVM's runtime, as a user's does.
type Build struct {
	Source string   // a .c or .cpp file; it may include the .h files beside it
	Clang  int      // the major version; 19 if zero
	Target Target   // X86 if empty
	Flags  []string // after "-O2 -g" and the source, so that they can override those and name libraries
	Shared bool     // make a shared library
	Needs  []string // shared libraries from Compile to link to; they are looked for beside the result
}

// Compile returns the path of the compiled program. It is kept between runs: do not change it.
func Compile(t testing.TB, b Build) string {
	t.Helper()
	b.Clang, b.Target = cmp.Or(b.Clang, 19), cmp.Or(b.Target, X86)
	name := b.fileName(t)
	if bundle := os.Getenv("FERRY_TEST_BUNDLE"); bundle != "" {
		return filepath.Join(bundle, "compiled", name)
	}
	compiler := FindLLVM(t, b.Clang)
	folder := cachePath(filepath.Join("programs", compiler.identity(t)))
	program := filepath.Join(folder, name)
	if _, err := os.Stat(program); err != nil {
		b.compile(t, compiler, program)
	}
	if bundle := os.Getenv("FERRY_TEST_PACK"); bundle != "" {
		code, err := os.ReadFile(program)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(bundle, "compiled", name), code, 0o755))
	}
	return program
}

// fileName hashes all that goes into the program but the compiler, so that a bundle can work it out too.
func (b Build) fileName(t testing.TB) string {
	t.Helper()
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %q\n", b.Clang, b.portableFlags())
	inputs := []string{b.Source}
	beside, err := os.ReadDir(filepath.Dir(b.Source))
	check(t, err)
	for _, file := range beside {
		if filepath.Ext(file.Name()) == ".h" {
			inputs = append(inputs, filepath.Join(filepath.Dir(b.Source), file.Name()))
		}
	}
	for _, input := range inputs {
		text, err := os.ReadFile(input)
		check(t, err)
		fmt.Fprintf(hash, "%d %s", len(text), text)
	}
	stem := strings.TrimSuffix(filepath.Base(b.Source), filepath.Ext(b.Source))
	return fmt.Sprintf("%s-%x", stem, hash.Sum(nil)[:8])
}

// portableFlags are the arguments that name no folder of this machine.
func (b Build) portableFlags() []string {
	flags := []string{"-O2", "-g", "-fdebug-compilation-dir=.", filepath.Base(b.Source)}
	switch b.Target {
	case X86:
		flags = append(flags, "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu")
	case SM90:
		flags = append(flags, "-fopenmp", "--offload-arch=sm_90", "-foffload-lto")
	case SM90AndX86:
		flags = append(flags, "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu,nvptx64-nvidia-cuda",
			"-Xopenmp-target=nvptx64-nvidia-cuda", "--offload-arch=sm_90", "-foffload-lto")
	case GFX90A:
		flags = append(flags, "-fopenmp", "--offload-arch=gfx90a", "-foffload-lto", "-nogpulib")
	}
	if b.Target == CUDAViaLLVM {
		flags = append([]string{"-x", "cuda", "-foffload-via-llvm", "--offload-arch=sm_90"}, flags...)
	}
	if b.Shared {
		flags = append(flags, "-shared", "-fPIC")
	}
	for _, library := range b.Needs {
		flags = append(flags, "-l:"+filepath.Base(library), "-Wl,-rpath,$ORIGIN")
	}
	return append(flags, b.Flags...)
}

func (b Build) compile(t testing.TB, compiler LLVM, program string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(program), 0o755))
	// Other test processes may be making the same program, so it appears whole or not at all.
	scratch, err := os.MkdirTemp(filepath.Dir(program), "partial")
	check(t, err)
	defer os.RemoveAll(scratch)
	partial := filepath.Join(scratch, "program")

	driver := "clang"
	if filepath.Ext(b.Source) == ".cpp" {
		driver = "clang++"
	}
	flags := append(b.portableFlags(), "-o", partial, "-Wl,-rpath,"+compiler.Lib(), "-L"+filepath.Dir(program))
	switch b.Target {
	case X86:
		flags = append(flags, compiler.standInForRuntime(t, scratch)...)
	case SM90, SM90AndX86:
		flags = append(flags, "--cuda-path="+CUDAPath())
	case CUDAViaLLVM: // clang 22 links a device library that Debian lacks and that such a kernel does not use
		check(t, os.WriteFile(filepath.Join(scratch, "libompdevice.a"), []byte("!<arch>\n"), 0o644))
		flags = append(flags, "--cuda-path="+CUDAPath(), "-Xoffload-linker", "-L"+scratch)
	case GFX90A:
		flags = append(flags, filepath.Join(compiler.Lib(), "libomptarget.devicertl.a"))
	}
	command := exec.Command(compiler.Tool(driver), flags...)
	command.Dir = filepath.Dir(b.Source)
	command.Env = append(os.Environ(), compiler.Env(t)...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	check(t, os.Rename(partial, program))
}
