package profile_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ferry/internal/tools/profile"
	"ferry/internal/tools/profile/eventlog"
	"ferry/test/harness"
)

const (
	us          = time.Microsecond
	wide, phone = 1300, 400
	thread      = "host thread 0"
	queue       = "device 0 queue 0"
)

// script writes a log by hand, for the tests that must know every time in it.
type script struct {
	log []byte
	now time.Duration
}

func newScript(rank uint64) *script {
	s := &script{log: []byte("ferry events\n\x01")}
	s.add(eventlog.Record{Kind: eventlog.Process, Count: rank + 1, Flags: eventlog.Hashed, Texts: []string{"node", "app"}})
	for _, line := range []uint64{9, 10, 100} {
		s.add(eventlog.Record{Kind: eventlog.Site, ID: line, Count: line, Texts: []string{"target", "a.c", "main"}})
	}
	return s
}

func (s *script) add(r eventlog.Record) { s.log = eventlog.Append(s.log, &r) }

// target runs a line that sends some bytes, runs a kernel, and fetches 8 bytes. Each copy takes 1 us.
func (s *script) target(line, sent uint64, kernel time.Duration, more ...eventlog.Record) *script {
	begun := s.now
	s.add(eventlog.Record{Kind: eventlog.Begin, ID: line, Time: begun})
	for _, r := range more {
		r.Time = begun
		s.add(r)
	}
	s.add(eventlog.Record{Kind: eventlog.Send, Host: line, Size: sent, Hash: 1})
	s.add(eventlog.Record{Kind: eventlog.Fetch, Size: 8})
	for kind, work := range []eventlog.Record{{Duration: us, Size: sent}, {Duration: kernel, Size: 1}, {Duration: us, Size: 8}} {
		work.Kind, work.ID, work.Time = eventlog.Work, uint64(kind), s.now
		s.add(work)
		s.now += work.Duration
	}
	s.add(eventlog.Record{Kind: eventlog.End, Time: s.now, Duration: s.now - begun})
	return s
}

// steps is a run that is 96% kernels.
func steps(rounds int) *script {
	s := newScript(0)
	for range rounds {
		s.target(9, 1024, 48*us).target(10, 2048, 48*us)
	}
	return s
}

// threeLines has figures whose texts sort otherwise than their values.
func threeLines(rank uint64) *script {
	s := newScript(rank)
	for range 3 {
		s.target(9, 300, 300*us).target(10, 1<<20, 4000*us).target(100, 10<<10, 700*us)
	}
	return s
}

func profileOf(t *testing.T, scripts ...*script) *profile.Profile {
	t.Helper()
	p := profile.New()
	for _, s := range scripts {
		if err := p.Add(bytes.NewReader(s.log), nil); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (b *browser) show(p *profile.Profile, width int) {
	b.t.Helper()
	var page strings.Builder
	if err := p.WritePage(&page); err != nil {
		b.t.Fatal(err)
	}
	b.open(harness.WriteFile(b.t, "report.html", page.String()), width)
}

func (b *browser) wantColumn(table, heading, order string, want ...string) {
	b.t.Helper()
	if got := see[[]string](b, "column(%q, %q)", table, heading); !slices.Equal(got, want) {
		b.t.Errorf("%s in %s is %q, want %q", heading, table, got, want)
	}
	b.want(`find("%s th", %q).getAttribute("aria-sort") === %q && document.querySelectorAll("%[1]s [aria-sort]").length === 1`, table, heading, order)
}

func TestPage(t *testing.T) {
	b := startBrowser(t)
	for name, test := range map[string]func(*browser){
		"works offline and keeps names as text":       worksOfflineAndKeepsNamesAsText,
		"zooms and pans":                              zoomsAndPans,
		"sorts by value":                              sortsByValue,
		"leads from a line to its places and back":    leadsFromALineToItsPlacesAndBack,
		"leads from a finding to its copies and back": leadsFromAFindingToItsCopiesAndBack,
		"gives details by keyboard":                   givesDetailsByKeyboard,
		"knows the parts of merged spans":             knowsThePartsOfMergedSpans,
		"colours a pixel by most of its time":         coloursAPixelByMostOfItsTime,
		"reads a brief memory peak":                   readsABriefMemoryPeak,
		"totals each rank":                            totalsEachRank,
		"shows a failure and what was under way":      showsAFailureAndWhatWasUnderWay,
		"fits a phone":                                fitsAPhone,
		"opens when nothing was offloaded":            opensWhenNothingWasOffloaded,
	} {
		t.Run(name, func(t *testing.T) {
			b.t = t
			test(b)
		})
	}
}

func worksOfflineAndKeepsNamesAsText(b *browser) {
	needCPU(b.t)
	result, folder := subject{device: "cpu", program: harness.Compile(b.t, harness.Build{Source: "testdata/names.cpp"})}.profile(b.t, "<b>")
	result.WantOK(b.t)
	b.open(filepath.Join(folder, "report.html"), wide)
	const file, variable = "<img src=x onerror=alert(1)>.cpp:3", "data[0:static_cast<int>(values.size())]"
	b.want(`pixelsOf("memory", "device 0 memory", 43).length > 0`)
	b.wantText("#findings", "duplicate-transfer "+variable)
	b.wantText("#lines", "Field<std::vector<int>>::sum", file)
	b.click("#findings td button", "duplicate-transfer")
	b.click("button", "Zoom to it")
	b.hover(see[point](b, `pixelsOf("send", %q)[5]`, queue))
	b.wantText("#tip", "send "+variable)
	b.click("#lines td button", file)
	for _, part := range []string{"#position", "#details", "#back"} {
		b.wantText(part, file)
	}
	b.want(`document.images.length === 0 && performance.getEntriesByType("resource").length === 0`)
}

func zoomsAndPans(b *browser) {
	b.show(profileOf(b.t, threeLines(0)), wide)
	b.click("button", "Zoom in")
	b.wantText("#window", "showing 7.51 ms of 15.0 ms")
	zoomed := see[string](b, "picture()")
	b.press("d")
	b.want("picture() !== %q", zoomed)
	b.press("a")
	from := see[point](b, `pixelsOf("kernel", %q)[300]`, queue)
	to := point{from.X - 200, from.Y}
	b.mouse("mousePressed", from, "left")
	b.mouse("mouseMoved", to, "left")
	b.mouse("mouseReleased", to, "left")
	b.want(`picture() !== %q && shown("#panel") === ""`, zoomed)
	b.want(`!find("#timeline").dispatchEvent(new WheelEvent("wheel", {ctrlKey: true, deltaY: 5000, cancelable: true}))`)
	b.wantText("#window", "showing 15.0 ms of 15.0 ms")
}

func sortsByValue(b *browser) {
	b.show(profileOf(b.t, threeLines(0)), wide)
	b.wantColumn("#lines", "total", "descending", "12.0 ms", "2.11 ms", "906 us")
	b.click("#lines th button", "sent")
	b.wantColumn("#lines", "sent", "descending", "3.00 MiB", "30.0 KiB", "900 B")
	b.click("#lines th button", "sent")
	b.wantColumn("#lines", "sent", "ascending", "900 B", "30.0 KiB", "3.00 MiB")
	b.tabTo("#lines th button", "line")
	b.press("Enter")
	b.wantColumn("#lines", "line", "ascending", "a.c:9 main", "a.c:10 main", "a.c:100 main")
	b.press(" ")
	b.wantColumn("#lines", "line", "descending", "a.c:100 main", "a.c:10 main", "a.c:9 main")
	b.wantColumn("#findings", "estimated saving", "descending", "2.00 us", "2.00 us", "2.00 us")
	b.click("#findings th button", "estimated bytes saved")
	b.wantColumn("#findings", "estimated bytes saved", "descending", "2.00 MiB", "20.0 KiB", "600 B")
}

func leadsFromALineToItsPlacesAndBack(b *browser) {
	b.show(profileOf(b.t, threeLines(0)), wide)
	all := see[int](b, `pixelsOf("kernel", %q).length`, queue)
	b.click("#lines td button", "a.c:100")
	b.want(`isInWindow(find("#timeline")) && isInWindow(find("#panel"))`)
	b.want(`stripes(pixelsOf("kernel", %q)) === 3 && pixelsOf("kernel", %[1]q).length < %d / 5`, queue, all)
	b.wantText("#panel", "1 of 3: a.c:100", "702 us, from 4.30 ms")
	b.press("Enter") // Next has the focus
	b.wantText("#panel", "2 of 3", "from 9.31 ms")
	b.click("button", "Previous")
	b.press("p")
	b.wantText("#panel", "3 of 3", "from 14.3 ms")
	b.press("Escape")
	b.want(`shown("#panel") === "" && pixelsOf("kernel", %q).length === %d`, queue, all)

	b.clickAt(see[point](b, `pixelsOf("kernel", %q)[5]`, queue))
	b.click("#back button", "Line a.c:9")
	b.want(`document.activeElement === find("#lines .chosen button", "a.c:9") && isInWindow(document.activeElement)`)
}

func leadsFromAFindingToItsCopiesAndBack(b *browser) {
	b.show(profileOf(b.t, threeLines(0)), wide)
	b.click("#findings td", "a.c:9")
	b.wantText("#panel", "1 of 3: each send at a.c:9", "sent 300 B")
	b.press("n")
	b.want(`pixelsOf("send", %q).length > 20`, queue) // it was far less than a pixel
	b.click("#back button", "Finding duplicate-transfer")
	b.want(`document.activeElement.closest("tr") === find("#findings .chosen", "a.c:9")`)
}

func givesDetailsByKeyboard(b *browser) {
	b.show(profileOf(b.t, threeLines(0)), wide)
	b.tabTo("#timeline", "")
	b.press("ArrowRight")
	b.wantText("#details", "target a.c:9", "sent 300 B, fetched 8 B")
	b.press("ArrowRight")
	b.wantText("#details", "target a.c:10", "sent 1.00 MiB, fetched 8 B")
	b.press("ArrowDown")
	b.wantText("#details", "kernel a.c:10", "4.00 ms", queue)
	b.press("End", "ArrowUp", "Enter")
	b.want(`document.activeElement === find("#lines td button", "a.c:100")`)
}

func knowsThePartsOfMergedSpans(b *browser) {
	b.show(profileOf(b.t, steps(20_000).target(100, 0, us).target(9, 1024, 48*us)), wide)
	b.tabTo("#timeline", "")
	b.press("ArrowRight")
	var parts int
	must(fmt.Sscanf(see[string](b, `shown("#details")`), "%d merged", &parts))
	b.wantText("#details", fmt.Sprintf("sent %d.00 KiB, fetched %d B", parts+parts/2, 8*parts))
	b.press("ArrowDown")
	b.wantText("#details", "merged, such as kernel", "us, kernel ", "us, fetch ", "KiB, fetched ")
	b.wantText("#back", "Line a.c:9", "Line a.c:10")
	b.click("#lines td button", "a.c:100") // too brief to name the span that it is merged into
	b.wantText("#panel", "1 of 1: a.c:100", "merged, such as target a.c:100")
}

func coloursAPixelByMostOfItsTime(b *browser) {
	copies := newScript(0)
	for range 30_000 {
		copies.target(9, 8, us/4)
	}
	const pixels = `["kernel", "send", "fetch"].map((kind) => pixelsOf(kind, %q).length)`
	for _, run := range []*script{steps(2000), steps(20_000), copies} { // the last two are merged
		b.show(profileOf(b.t, run), wide)
		counts := see[[3]int](b, pixels, queue)
		most, rest := counts[0], counts[1]+counts[2]
		if run == copies {
			most, rest = rest, most
		}
		if most < 1000 || rest > 0 {
			b.t.Errorf("a run of %v has %v pixels of kernels, sends and fetches", run.now, counts)
		}
	}
}

func readsABriefMemoryPeak(b *browser) {
	alloc := func(address, size uint64) eventlog.Record {
		return eventlog.Record{Kind: eventlog.Alloc, Host: address, Address: address, Size: size}
	}
	free := func(r eventlog.Record) eventlog.Record { r.Kind = eventlog.Free; return r }
	s, high, lower := newScript(0), alloc(1<<32, 1<<30), alloc(1<<33, 1<<29)
	s.target(9, 8, time.Second, alloc(4096, 4096)).target(100, 8, time.Second, high, free(high)).target(10, 8, time.Second, lower, free(lower))
	b.show(profileOf(b.t, s), wide)
	const peak = "peak 1.00 GiB at 1.00 s, reached by a.c:100"
	b.want(`written.some(({text}) => text === %q)`, peak)
	for colour, want := range map[string]string{"link": peak, "memory": "512 MiB in use at 2.00"} {
		at := see[point](b, `pixelsOf(%q, "device 0 memory", 35).at(-1)`, colour)
		b.hover(point{at.X + 2, at.Y})
		b.wantText("#tip", want)
	}
	b.click("#processes button", peak)
	b.wantText("#panel", peak, "Line a.c:100")
}

func totalsEachRank(b *browser) {
	b.show(profileOf(b.t, newScript(2).target(9, 8, 898*us), threeLines(10)), wide)
	b.want(`["total 900 us", "total 15.0 ms"].every((total) => written.some(({text}) => text === total))`)
	b.click("#processes th button", "total")
	b.wantColumn("#processes", "total", "descending", "15.0 ms", "900 us")
	b.click("#processes td button", "rank 10")
	b.wantText("#position", "1 of 9: rank 10 on node")
}

func showsAFailureAndWhatWasUnderWay(b *browser) {
	b.show(profileOf(b.t, threeLines(0)), wide)
	b.want(`!shown("#legend").includes("unfinished") && shown("#under-way") === ""`)

	// It has no length, and is among spans that are merged.
	s := steps(20_000).target(9, 8, us)
	s.add(eventlog.Record{Kind: eventlog.Begin, ID: 100, Time: s.now})
	p := profileOf(b.t, s)
	const report = "host-pointer: <b>bad</b>\n  fix: map it"
	p.Notes = append(p.Notes, report)
	b.show(p, wide)
	b.wantText("header", report)
	b.wantText("#legend", "unfinished")
	b.want(`pixelsOf("unfinished", %q, 7).length >= 8`, thread)
	b.click("button", "Show what was under way")
	b.wantText("#details", "merged, such as unfinished target a.c:100", "had not finished")

	needCPU(b.t)
	folder, _ := interrupt(b.t, syscall.SIGTERM)
	b.open(filepath.Join(folder, "report.html"), wide)
	b.click("button", "Show what was under way")
	b.click("button", "Zoom to it")
	b.wantText("#details", "unfinished", at("stuck"))
	b.want(`stripes(pixelsOf("paper", %q, 6)) > 10`, thread) // it is hatched
}

func fitsAPhone(b *browser) {
	s := threeLines(0)
	s.add(eventlog.Record{Kind: eventlog.Site, ID: 1, Count: 1, Texts: []string{"target", strings.Repeat("folder/", 60) + "b.c", "main"}})
	p := profileOf(b.t, s.target(1, 8, 100_000*us))
	p.Notes = []string{strings.Repeat("a line\n", 12)} // puts the timeline at the foot of the window
	b.show(p, phone)
	b.want(`document.documentElement.scrollWidth <= innerWidth && find("#findings thead").offsetHeight < 100`)
	for _, which := range []int{0, 100, -1} {
		b.hover(see[point](b, `(find("#viewport").scrollIntoView({block: "end"}), pixelsOf("kernel", %q, 25).at(%d))`, queue, which))
		b.want(`isInWindow(find("#tip"))`)
	}
	for range 20 {
		b.want(`axisLabels().length >= 2 && axisLabels().every(({left}, i, all) => i === 0 || left > all[i - 1].right)`)
		b.press("w")
	}
}

func opensWhenNothingWasOffloaded(b *browser) {
	b.show(profileOf(b.t), wide)
	b.tabTo("#timeline", "")
	b.press("ArrowRight", "Enter", "n", "w")
	b.click("#lines th button", "calls")
	b.wantText("header", "nothing was offloaded")
}
