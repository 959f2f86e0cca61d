package profile_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

// browser is a page in headless Chromium. It is driven over the DevTools pipe, so that its keys and
// clicks are real ones, which move the focus and press buttons.
type browser struct {
	t        *testing.T
	commands *os.File
	answers  *bufio.Reader
	session  string
	lastID   int
}

type fields = map[string]any

func startBrowser(t *testing.T) *browser {
	t.Helper()
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { r.Close(); w.Close() })
		return r, w
	}
	theirCommands, commands := pipe()
	answers, theirAnswers := pipe()
	flags := []string{
		"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	limit, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	chromium := exec.CommandContext(limit, "chromium", flags...)
	// Wait returns only when its children too have let go of the standard error, and so of the folder.
	chromium.Env, chromium.ExtraFiles, chromium.Stderr = harness.Environ(), []*os.File{theirCommands, theirAnswers}, &strings.Builder{}
	chromium.WaitDelay = 10 * time.Second
	if err := chromium.Start(); err != nil {
		t.Fatal(err)
	}
	theirAnswers.Close()
	t.Cleanup(func() {
		commands.Close() // which ends it
		_ = chromium.Wait()
		cancel()
	})

	b := &browser{t: t, commands: commands, answers: bufio.NewReader(answers)}
	var ids struct{ TargetID, SessionID string }
	b.call("Target.createTarget", fields{"url": "about:blank"}, &ids)
	b.call("Target.attachToTarget", fields{"targetId": ids.TargetID, "flatten": true}, &ids)
	b.session = ids.SessionID
	b.call("Page.enable", nil, nil)
	b.call("Runtime.enable", nil, nil)
	b.call("Page.addScriptToEvaluateOnNewDocument", fields{"source": string(must(os.ReadFile("testdata/probe.js")))}, nil)
	return b
}

// call sends a command and waits for its result. An exception in the page fails the test.
func (b *browser) call(method string, params fields, result any) {
	b.t.Helper()
	b.lastID++
	command := fields{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	must(b.commands.Write(append(must(json.Marshal(command)), 0)))
	for {
		var answer struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
		}
		text, err := b.answers.ReadBytes(0)
		if err == nil {
			err = json.Unmarshal(text[:len(text)-1], &answer)
		}
		if err == nil && answer.ID == b.lastID && result != nil {
			err = json.Unmarshal(answer.Result, result)
		}
		if err != nil || answer.Error != nil || answer.Method == "Runtime.exceptionThrown" {
			b.t.Fatalf("%s %v: %v %s", method, params, err, text)
		}
		if answer.ID == b.lastID {
			return
		}
	}
}

// open shows a file in a window of some width.
func (b *browser) open(path string, width int) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", fields{"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Page.navigate", fields{"url": (&url.URL{Scheme: "file", Path: path}).String()}, nil)
	see[bool](b, "loaded")
}

// see returns the value of an expression, which can use the functions of testdata/probe.js.
func see[T any](b *browser, expression string, values ...any) T {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value T }
		ExceptionDetails json.RawMessage
	}
	expression = fmt.Sprintf(expression, values...)
	b.call("Runtime.evaluate", fields{"expression": expression, "returnByValue": true, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, answer.ExceptionDetails)
	}
	return answer.Result.Value
}

func (b *browser) want(condition string, values ...any) {
	b.t.Helper()
	if !see[bool](b, condition, values...) {
		b.t.Errorf("want "+condition, values...)
	}
}

// wantText looks for phrases in what an element shows.
func (b *browser) wantText(selector string, phrases ...string) {
	b.t.Helper()
	text := see[string](b, "shown(%q)", selector)
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.t.Errorf("want %q in %s, which shows %q", phrase, selector, text)
		}
	}
}

type point struct{ X, Y float64 }

func (b *browser) mouse(kind string, at point, button string) {
	b.t.Helper()
	b.call("Input.dispatchMouseEvent", fields{"type": kind, "x": at.X, "y": at.Y, "button": button, "clickCount": 1}, nil)
}

func (b *browser) hover(at point) { b.t.Helper(); b.mouse("mouseMoved", at, "none") }

func (b *browser) clickAt(at point) {
	b.t.Helper()
	b.mouse("mousePressed", at, "left")
	b.mouse("mouseReleased", at, "left")
}

// click presses the first element that a selector finds and that has some text.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	b.clickAt(see[point](b, "middleOf(%q, %q)", selector, text))
}

func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		event := fields{"type": "keyDown", "key": key, "text": map[string]string{"Enter": "\r", " ": " "}[key]}
		b.call("Input.dispatchKeyEvent", event, nil)
		event["type"] = "keyUp"
		b.call("Input.dispatchKeyEvent", event, nil)
	}
}

// tabTo presses Tab until the focus is on what click would press.
func (b *browser) tabTo(selector, text string) {
	b.t.Helper()
	for range 200 {
		if b.press("Tab"); see[bool](b, "document.activeElement === find(%q, %q)", selector, text) {
			return
		}
	}
	b.t.Fatalf("Tab never reaches %s %q", selector, text)
}
