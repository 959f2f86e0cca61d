package harness

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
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

// Clangs returns the versions of clang that scripts/setup installs with support for the target.
func (t Target) Clangs() []int {
	if t == SM90 || t == SM90AndX86 || t == GFX90A {
		return []int{19}
	}
	var versions []int
	for text := range strings.SplitSeq(cmp.Or(os.Getenv("FERRY_TEST_CLANG"), "19,22,23"), ",") {
		versions = append(versions, must(strconv.Atoi(text)))
	}
	return versions
}

// Variant is one way to compile a program.
type Variant struct {
	Clang int
	Ferry bool // see Build
	Flags []string
}

func (v Variant) String() string {
	if v.Ferry {
		return fmt.Sprintf("ferry-clang%d%s", v.Clang, strings.Join(v.Flags, ""))
	}
	return fmt.Sprintf("clang%d", v.Clang)
}

// Variants returns each plain clang for the target and, for a GPU, the DeviceRuntimeVariants.
func (t Target) Variants() (variants []Variant) {
	for _, clang := range t.Clangs() {
		variants = append(variants, Variant{Clang: clang})
	}
	if t == SM90 || t == GFX90A {
		variants = append(variants, DeviceRuntimeVariants()...)
	}
	return variants
}

// DeviceRuntimeVariants returns the ways in which Ferry's device runtime is tested.
func DeviceRuntimeVariants() (variants []Variant) {
	for _, clang := range X86.Clangs() {
		for _, level := range []string{"-O0", "-O3"} {
			variants = append(variants, Variant{Clang: clang, Ferry: true, Flags: []string{level}})
		}
	}
	return variants
}

// Build says how to compile one source file. Plain clang links it to LLVM's runtime, as a user's does.
type Build struct {
	Source string   // a .c or .cpp file, or for Ferry a .f90; it may include the .h files beside it
	Ferry  bool     // compile with Ferry's own command, and so for a GPU with its device runtime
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
	if b.Ferry {
		folder = filepath.Join(string(Tree()), "obj", "programs", compiler.identity(t), commandIdentity())
	}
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
	flags := []string{"-O2", "-g", filepath.Base(b.Source)}
	if filepath.Ext(b.Source) != ".f90" {
		flags = slices.Insert(flags, 2, "-fdebug-compilation-dir=.")
	}
	switch {
	case b.Ferry && b.Target == GFX90A: // Debian's HSA runtime reads no later code object
		flags = append(flags, "--offload-arch=gfx90a", "-mcode-object-version=5")
	case b.Ferry && b.Target == X86:
		flags = append(flags, "--offload-arch=none")
	case b.Ferry:
		flags = append(flags, "--offload-arch="+string(b.Target))
	case b.Target == X86:
		flags = append(flags, "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu")
	case b.Target == SM90:
		flags = append(flags, "-fopenmp", "--offload-arch=sm_90", "-foffload-lto")
	case b.Target == SM90AndX86:
		flags = append(flags, "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu,nvptx64-nvidia-cuda",
			"-Xopenmp-target=nvptx64-nvidia-cuda", "--offload-arch=sm_90", "-foffload-lto")
	case b.Target == GFX90A:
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

	flags := append(b.portableFlags(), "-o", partial, "-L"+filepath.Dir(program))
	var command *exec.Cmd
	if b.Ferry {
		command = b.ferryCommand(compiler, flags, scratch)
	} else {
		command = b.clangCommand(t, compiler, flags, scratch)
	}
	command.Dir = filepath.Dir(b.Source)
	command.Env = slices.Concat(os.Environ(), compiler.Env(t), command.Env)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	check(t, os.Rename(partial, program))
}

func (b Build) ferryCommand(compiler LLVM, flags []string, scratch string) *exec.Cmd {
	language := map[string][]string{".c": {"cc"}, ".cpp": {"c++"}, ".f90": {"fortran", "-module-dir", scratch}}[filepath.Ext(b.Source)]
	command := exec.Command(Tree().Command(), append(language, flags...)...)
	command.Env = []string{"FERRY_CC=" + compiler.Tool("clang"), "FERRY_CXX=" + compiler.Tool("clang++"), "CUDA_PATH=" + CUDAPath()}
	return command
}

func (b Build) clangCommand(t testing.TB, compiler LLVM, flags []string, scratch string) *exec.Cmd {
	t.Helper()
	driver := "clang"
	if filepath.Ext(b.Source) == ".cpp" {
		driver = "clang++"
	}
	flags = append(flags, "-Wl,-rpath,"+compiler.Lib())
	switch b.Target {
	case X86:
		flags = append(flags, compiler.standInForRuntime(t, scratch)...)
	case SM90, SM90AndX86:
		flags = append(flags, "--cuda-path="+CUDAPath())
	case CUDAViaLLVM: // clang 22 links a device library that Debian lacks and that such a kernel does not use
		check(t, os.WriteFile(filepath.Join(scratch, "libompdevice.a"), []byte("!<arch>\n"), 0o644))
		flags = append(flags, "--cuda-path="+CUDAPath(), "-Xoffload-linker", "-L"+scratch)
		flags = append(flags, compiler.linkToFront(t, scratch)...)
	case GFX90A:
		flags = append(flags, filepath.Join(compiler.Lib(), "libomptarget.devicertl.a"))
	}
	return exec.Command(compiler.Tool(driver), flags...)
}

// commandIdentity changes with the ferry command, which holds the device runtime.
var commandIdentity = sync.OnceValue(func() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(must(os.ReadFile(Tree().Command()))))
})
