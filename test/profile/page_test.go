package profile_test

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestPageWorksOfflineInChromiumAndKeepsNamesAsText(t *testing.T) {
	needCPU(t)
	result, folder := subject{device: "cpu", program: harness.Compile(t, harness.Build{Source: "testdata/names.cpp"})}.profile(t, "<b>")
	result.WantOK(t)
	page := string(must(os.ReadFile(filepath.Join(folder, "report.html"))))
	alone := harness.WriteFile(t, "report.html", page+"<script>"+string(must(os.ReadFile("testdata/probe.js")))+"</script>")
	browser := harness.Exec(t, harness.Command{Argv: []string{
		"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + t.TempDir(), "--window-size=1300,900", "--dump-dom", "file://" + alone,
	}}).WantSuccess(t)

	var seen struct {
		Whole, Zoomed, Tips, Findings, Lines string
		Colours                              []string
		Images, Fetched                      int
		Pans, WheelsBack, PicksOut           bool
	}
	title := regexp.MustCompile(`<title>(.*)</title>`).FindStringSubmatch(browser.Stdout)[1]
	answer, _ := base64.StdEncoding.DecodeString(title)
	if err := json.Unmarshal(answer, &seen); err != nil {
		t.Fatalf("the page's script failed; its title is %q", title)
	}
	for what, holds := range map[string]bool{
		"needs no other file":     seen.Fetched == 0,
		"draws spans and memory":  len(seen.Colours) == 4,
		"zooms":                   strings.HasPrefix(seen.Whole, "showing") && seen.Zoomed != seen.Whole && seen.WheelsBack,
		"pans":                    seen.Pans,
		"picks out a line":        seen.PicksOut,
		"explains a span":         strings.Contains(seen.Tips, "send data[0:static_cast<int>(values.size())]"),
		"keeps a variable's name": strings.Contains(seen.Findings, "duplicate-transfer data[0:static_cast<int>(values.size())]"),
		"keeps a function's name": strings.Contains(seen.Lines, "Field<std::vector<int>>::sum"),
		"keeps a file's name":     strings.Contains(seen.Lines, "<img src=x onerror=alert(1)>.cpp:3") && seen.Images == 0,
	} {
		if !holds {
			t.Errorf("want a page that %s: %+v", what, seen)
		}
	}
}
