// Package install tests each way of installing Ferry, in a folder with a space in its name.
package install

import (
	"debug/buildinfo"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

// shell runs a script in a folder, with the bin of tree first on PATH.
type shell struct {
	t            *testing.T
	folder, tree string
}

func newShell(t *testing.T) shell {
	folder := filepath.Join(t.TempDir(), "my tools")
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	return shell{t, folder, filepath.Join(folder, "ferry")}
}

func (s shell) run(script string) harness.Result {
	s.t.Helper()
	return harness.Exec(s.t, harness.Command{
		Argv:    []string{"bash", "-euo", "pipefail", "-c", script},
		Dir:     s.folder,
		Timeout: 5 * time.Minute,
		Env: []string{
			"TREE=" + s.tree, "REPOSITORY=" + harness.Root(), "EXAMPLE=" + s.tree + "/share/ferry/examples/heat",
			"PATH=" + s.tree + "/bin:" + os.Getenv("PATH"), "OMP_TARGET_OFFLOAD=mandatory", "MAKEFLAGS=",
		},
	}).WantSuccess(s.t)
}

// wantOnFerry runs a build of the heat example by itself.
func (s shell) wantOnFerry(program string) {
	s.t.Helper()
	s.run(program+" 32 10").WantOK(s.t).WantStdout(s.t, "on device 0")
	s.run("ldd "+program+" | grep libomptarget").WantStdout(s.t, s.tree+"/lib")
}

func (s shell) wantWorkingTree() {
	s.t.Helper()
	s.run(`ferry cc -O2 -g "$EXAMPLE/heat.c" -lm -o heat`)
	s.wantOnFerry("./heat")
	s.run(`ferry check -- ./heat 32 10`).WantOK(s.t).WantStdout(s.t, "on device 0")
	s.run(`sed 's/map(to : now\[0 : n \* n\], /map(alloc : now[0 : n * n]) map(to : /' "$EXAMPLE/heat.c" >faulty.c
		ferry cc -O2 -g faulty.c -lm -o faulty; ! ferry check -- ./faulty 32 10`).WantStderr(s.t, "uninitialized", "faulty.c:")
	s.run(`ferry doctor ./heat`).WantStdout(s.t, s.tree, "No problems found.")
	s.run(`cmake -S "$EXAMPLE" -B with-ferry-cc -DCMAKE_C_COMPILER=ferry-cc && cmake --build with-ferry-cc`)
	s.wantOnFerry("with-ferry-cc/heat")
	s.wantNotices()
}

// wantNotices checks that the tree has the licence of Go and of each module in its binaries, and of no other.
func (s shell) wantNotices() {
	s.t.Helper()
	want := map[string]string{} // a notice's title, and the folder of its licence
	for _, binary := range []string{"bin/ferry", "lib/libferry.so"} {
		built, err := buildinfo.ReadFile(filepath.Join(s.tree, binary))
		if err != nil {
			s.t.Fatal(err)
		}
		want["Go's runtime and standard library "+built.GoVersion] = s.moduleFolder("golang.org/x/sys") // which has Go's licence
		for _, module := range built.Deps {
			want[module.Path+" "+module.Version] = s.moduleFolder(module.Path)
		}
	}
	notices := strings.Split(s.run(`cat "$TREE/share/doc/ferry/THIRD-PARTY-NOTICES"`).Stdout, "\n==== ")[1:]
	if len(notices) != len(want) {
		s.t.Errorf("there are %d notices for %q", len(notices), slices.Sorted(maps.Keys(want)))
	}
	for title, folder := range want {
		licence := s.run(`cat "` + folder + `"/LICENSE*`).Stdout
		if !slices.ContainsFunc(notices, func(n string) bool { return strings.HasPrefix(n, title+"\n") && strings.Contains(n, licence) }) {
			s.t.Errorf("no notice has the whole licence of %s", title)
		}
	}
}

func (s shell) moduleFolder(module string) string {
	s.t.Helper()
	return strings.TrimSpace(s.run(`go -C "$REPOSITORY" list -m -f '{{.Dir}}' ` + module).Stdout)
}

func TestPackages(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	harness.Exec(t, harness.Command{Argv: []string{"scripts/dist", dist}, Dir: harness.Root()}).
		WantSuccess(t).WantStdout(t, "need glibc 2.34 or newer") // as docs/install.md says

	t.Run("tarball", func(t *testing.T) {
		s := newShell(t)
		s.run(`tar xf "` + dist + `/"ferry-*-linux-x86_64.tar.gz && mv ferry-* "$TREE"`)
		s.wantWorkingTree()

		s.run(`cmake -S "$EXAMPLE" -B with-clang -DCMAKE_C_COMPILER=clang-19 && cmake --build with-clang`)
		s.wantOnFerry("with-clang/heat")

		s.run(`eval "flags=($(PKG_CONFIG_PATH="$TREE/lib/pkgconfig" pkg-config --cflags --libs 'ferry >= 0.1'))"
			clang-19 -fopenmp-targets=x86_64-pc-linux-gnu "$EXAMPLE/heat.c" "${flags[@]}" -lm -o with-pkg-config`)
		s.wantOnFerry("./with-pkg-config")

		s.run(`source "$TREE/share/bash-completion/completions/ferry"; complete -p ferry; ferry __complete run --device ""`).
			WantStdout(t, "-F __start_ferry ferry", "isolated")
	})

	t.Run("deb", func(t *testing.T) {
		s := newShell(t)
		deb := `"` + dist + `/"ferry_*_amd64.deb`
		s.run(`dpkg-deb --field `+deb).WantStdout(t, "Package: ferry", "Depends: libc6 (>= 2.34)")
		s.run(`dpkg-deb --extract `+deb+` root && mv root/opt/ferry "$TREE" && readlink root/usr/bin/ferry`).
			WantStdout(t, "/opt/ferry/bin/ferry")
		s.wantWorkingTree()
	})
}

func TestInstallFromACloneThatIsThenDeleted(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.run(`git clone --quiet "file://$REPOSITORY" clone && make -C clone install PREFIX="$TREE" && rm -rf clone`)
	s.wantWorkingTree()
}
