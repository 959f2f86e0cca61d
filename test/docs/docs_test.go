// Package docs runs the commands that the manual shows.
//
// In a ```console block, "$ " starts a command, which must succeed; a final backslash continues it. Each
// other line must match a line of that command's output, in order, where "..." stands for any text.
// A page's commands run one after another in a fresh folder that holds a copy of examples; a command
// "cd FOLDER" holds for the rest of the page.
package docs

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

type example struct {
	command string
	output  []string
}

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)\n```$")

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func examplesOf(t *testing.T, page string) []example {
	var examples []example
	for _, block := range consoleBlock.FindAllStringSubmatch(read(t, page), -1) {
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
				if below, ok := strings.CutPrefix(e.command, "cd "); ok {
					folder = filepath.Join(folder, below)
					continue
				}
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

func TestTutorialQuotesItsProgram(t *testing.T) {
	quote := regexp.MustCompile("(?ms)^```c\n(.*?)^```$").FindStringSubmatch(read(t, harness.Path("docs/tutorial.md")))
	if quote == nil || !strings.Contains(read(t, harness.Path("examples/warm/warm.c")), quote[1]) {
		t.Errorf("the tutorial's C code is not in warm.c: %q", quote)
	}
}

var (
	relativeLink = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\w -]`)
)

// anchors returns the names by which a link reaches a page's headings.
func anchors(text string) []string {
	var names []string
	for _, title := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(title[1], "")), " ", "-"))
	}
	return names
}

func TestLinksLeadToFilesAndHeadings(t *testing.T) {
	for _, page := range pages(t) {
		for _, link := range relativeLink.FindAllStringSubmatch(read(t, page), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))), link[2]
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}
