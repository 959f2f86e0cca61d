// Package installation knows where the parts of a Ferry installation are. The tree is
// relocatable: everything is found from the path of the ferry command.
package installation

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Tree is the folder that holds bin, lib and include.
type Tree string

// Locate returns the tree of the running ferry command.
func Locate() (Tree, error) {
	command, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find the ferry command's own path: %w", err)
	}
	return Tree(filepath.Dir(filepath.Dir(command))), nil
}

// Command is the path of the ferry command.
func (t Tree) Command() string { return filepath.Join(string(t), "bin", "ferry") }

// Lib is the folder of the runtime library and its fronts.
func (t Tree) Lib() string { return filepath.Join(string(t), "lib") }

// Replayer is the path of the program that runs recorded launches.
func (t Tree) Replayer() string { return filepath.Join(t.Lib(), "ferry-replay") }

// Include is the folder of Ferry's headers.
func (t Tree) Include() string { return filepath.Join(string(t), "include") }

// LLVMVersions lists the major versions of LLVM whose runtime Ferry stands in for.
var LLVMVersions = []int{19, 20, 21, 22, 23}

// Front is the path of the library that stands in for one LLVM version's libomptarget.
func (t Tree) Front(llvm int) string {
	return filepath.Join(t.Lib(), fmt.Sprintf("libomptarget.so.%d.1", llvm))
}

// ClangDeviceLibrary is the path of the archive that clang 23's x86-64 images need for virtual calls.
func (t Tree) ClangDeviceLibrary() string { return filepath.Join(t.Lib(), "libferry-clang-device.a") }

// FrontAlias is a second file name in Lib for Front, which no LLVM installation has.
func FrontAlias(llvm int) string { return fmt.Sprintf("libferry-front.so.%d", llvm) }

// Check reports whether the tree's libraries are there and the dynamic loader can be told of them.
func (t Tree) Check() error {
	if i := strings.IndexAny(t.Lib(), ":;"); i >= 0 {
		return fmt.Errorf("%s has %q in its path, which the dynamic loader treats specially; move Ferry to another folder",
			t, t.Lib()[i])
	}
	for _, llvm := range LLVMVersions {
		if _, err := os.Stat(t.Front(llvm)); err != nil {
			return fmt.Errorf("the runtime library is missing: %w; keep Ferry's bin and lib folders side by side", err)
		}
	}
	return nil
}
