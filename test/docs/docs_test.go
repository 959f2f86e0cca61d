// Package docs runs the commands that the manual shows.
//
// In a ```console block, "$ " starts a command, which must succeed; a final backslash continues it. Each
// other line must match a line of that command's output, in order, where "..." stands for any text.
// A page's commands run one after another in a fresh folder that holds a copy of examples.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ferry/test/harness"
)

type example struct {
	command string
	output  []string
}

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)\n```$")

func examplesOf(t *testing.T, page string) []example {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var examples []example
	for _, block := range consoleBlock.FindAllStringSubmatch(string(text), -1) {
		if !strings.HasPrefix(block[1], "$ ") {
			t.Fatalf("%s: a console block must start with a command:\n%s", page, block[1])
		}
		for line := range strings.SplitSeq(strings.ReplaceAll(block[1], "\\\n", ""), "\n") {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				examples = append(examples, example{command: command})
			} else if line = strings.TrimSpace(line); line != "" && line != "..." {
				last := &examples[len(examples)-1]
				last.output = append(last.output, line)
			}
		}
	}
	return examples
}

// pattern matches output that has the example's lines in order, with columns of any width.
func (e example) pattern() *regexp.Regexp {
	var lines []string
	for _, line := range e.output {
		line = regexp.QuoteMeta(strings.Join(strings.Fields(line), " "))
		lines = append(lines, `^\s*`+strings.NewReplacer(`\.\.\.`, `.*`, " ", `[ \t]+`).Replace(line)+`\s*$`)
	}
	return regexp.MustCompile(`(?m)` + strings.Join(lines, `(?s:.*)`))
}

func pages(t *testing.T) []string {
	var all []string
	for _, folder := range []string{".", "docs"} {
		files, err := os.ReadDir(harness.Path(folder))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			if filepath.Ext(file.Name()) == ".md" {
				all = append(all, filepath.Join(harness.Path(folder), file.Name()))
			}
		}
	}
	return all
}

func TestCommandsDoWhatTheManualShows(t *testing.T) {
	env := []string{
		"PATH=" + filepath.Dir(harness.Tree().Command()) + ":" + os.Getenv("PATH"),
		"CUDA_PATH=" + harness.CUDAPath(),
		// Let mpirun start four ranks on a small machine, as any user, over shared memory and loopback.
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo",
	}
	count := 0
	for _, page := range pages(t) {
		examples := examplesOf(t, page)
		if count += len(examples); examples == nil {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(harness.Path("examples"))); err != nil {
				t.Fatal(err)
			}
			for _, e := range examples {
				result := harness.Exec(t, harness.Command{Argv: []string{"bash", "-c", "exec 2>&1\n" + e.command}, Dir: folder, Env: env})
				if !e.pattern().MatchString(result.WantSuccess(t).Stdout) {
					t.Fatalf("the page shows\n%s\nbut got %s", strings.Join(e.output, "\n"), result)
				}
			}
		})
	}
	if count == 0 {
		t.Error("the manual shows no commands")
	}
}

var relativeLink = regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)

func TestLinksLeadToFiles(t *testing.T) {
	for _, page := range pages(t) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range relativeLink.FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
