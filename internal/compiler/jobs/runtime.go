package jobs

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"ferry/devicelib"
	"ferry/internal/compiler/mend"
	"ferry/internal/compiler/toolchain"
)

const runtimeArchive = "libferry-device.a"

// recipe changes with the steps that build the runtime.
const recipe = 1

// The runtime is built once for each vendor. The link makes code of it for the program's own architectures.
var (
	runtimeFlags = []string{"-std=gnu23", "-ffreestanding", "-fconvergent-functions", "-fvisibility=hidden", "-nogpulib", "-emit-llvm"}
	vendorFlags  = map[toolchain.Vendor][]string{
		toolchain.NVIDIA: {"-march=sm_60", "--cuda-feature=+ptx63"},
		toolchain.AMD:    {"-Xclang", "-mcode-object-version=none"},
	}
)

// deviceRuntime returns the path of an archive with the runtime as this compiler's bitcode, which no other
// version may be able to read. It is kept in the user's cache.
func (b *build) deviceRuntime() (string, error) {
	key, err := b.runtimeKey()
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	folder := filepath.Join(cache, "ferry", "device-runtime", key)
	if _, missing := os.Stat(filepath.Join(folder, runtimeArchive)); missing != nil {
		if err != nil || os.MkdirAll(folder, 0o755) != nil || unix.Access(folder, unix.W_OK) != nil {
			folder = b.folder // a cluster's nodes may have no home that they can write
		}
		err = b.buildRuntimeOnce(folder)
	}
	return filepath.Join(folder, runtimeArchive), err
}

// runtimeKey changes with the compiler, and with all that it is given.
func (b *build) runtimeKey() (string, error) {
	clang, err := os.Stat(b.Compiler.Tool("clang"))
	if err != nil {
		return "", fmt.Errorf("%w; on Debian: apt install clang-%d", err, b.Compiler.Version)
	}
	hash := fnv.New64a() // Go's cryptographic hashes would add 32 MiB to what the command needs to start
	fmt.Fprintln(hash, recipe, b.Compiler.Prefix, clang.Size(), clang.ModTime().Unix(), runtimeFlags, vendorFlags[toolchain.NVIDIA], vendorFlags[toolchain.AMD])
	err = fs.WalkDir(devicelib.GPU, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := devicelib.GPU.ReadFile(name)
		fmt.Fprintf(hash, "%s %d %s", name, len(text), text)
		return err
	})
	return fmt.Sprintf("clang-%d-%x", b.Compiler.Version, hash.Sum(nil)), err
}

// buildRuntimeOnce is safe under make -j: the archive appears whole or not at all. The lock only saves work,
// so a file system that has no locks is no obstacle.
func (b *build) buildRuntimeOnce(folder string) error {
	lock, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer lock.Close()
	_ = unix.Flock(int(lock.Fd()), unix.LOCK_EX)
	if _, err := os.Stat(filepath.Join(folder, runtimeArchive)); err == nil {
		return nil
	}
	scratch, err := os.MkdirTemp(folder, "partial")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := b.buildRuntime(scratch); err != nil {
		return err
	}
	return os.Rename(filepath.Join(scratch, runtimeArchive), filepath.Join(folder, runtimeArchive))
}

// buildRuntime makes each folder of sources one image for each vendor. The linker wrapper takes from an
// archive only the images that a program needs.
func (b *build) buildRuntime(scratch string) error {
	if err := os.CopyFS(scratch, devicelib.GPU); err != nil {
		return err
	}
	parts := []string{"gpu"}
	if b.Compiler.Version >= toolchain.Fortran.Versions[0] { // a later clang can link flang's objects
		parts = append(parts, "gpu/fortran")
	}
	archiving := job{"ar", "rcs", runtimeArchive}
	for _, part := range parts {
		packing := job{b.Compiler.Tool(b.packager()), "-o", part + ".images"}
		for _, vendor := range toolchain.Vendors {
			bitcode, err := b.compilePart(scratch, part, vendor)
			if err != nil {
				return err
			}
			packing = append(packing, image(bitcode, vendor, "generic"))
		}
		if err := cmp.Or(b.runIn(scratch, packing), b.runIn(scratch, b.embedding(part+".images", part+".o"))); err != nil {
			return err
		}
		archiving = append(archiving, part+".o")
	}
	return b.runIn(scratch, archiving)
}

// embedding returns the job that makes an object which holds nothing but packed images.
func (b *build) embedding(images, object string) job {
	return job{b.Compiler.Tool("clang"), "-c", "-Xclang", "-fembed-offload-object=" + images, "-x", "c", os.DevNull, "-o", object}
}

// compilePart compiles a folder's sources as one, and returns the name of their bitcode.
func (b *build) compilePart(scratch, part string, vendor toolchain.Vendor) (string, error) {
	text, bitcode := filepath.Join(scratch, "part.ll"), part+"."+vendor.Name+".bc"
	compiling := slices.Concat(job{b.Compiler.Tool("clang"), "--target=" + vendor.Triple, "-O2", "-S"}, runtimeFlags, vendorFlags[vendor],
		job{"-x", "c", os.DevNull, "-o", text})
	sources, _ := fs.Glob(devicelib.GPU, part+"/*.c") // the pattern is well formed
	for _, source := range sources {
		compiling = append(compiling, "-include", source)
	}
	if err := b.runIn(scratch, compiling); err != nil {
		return "", err
	}
	if _, err := rewrite(text, mend.Optimized); err != nil {
		return "", err
	}
	return bitcode, b.runIn(scratch, b.assembling(vendor.Triple, text, "-emit-llvm-bc", bitcode))
}

func (b *build) runIn(folder string, j job) error {
	command := b.command(j)
	command.Dir = folder
	if messages, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", j.name(), err, messages)
	}
	return nil
}
