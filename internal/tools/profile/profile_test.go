package profile

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

func logOf(records ...eventlog.Record) []byte {
	log := []byte("ferry events\n\x01")
	for _, r := range slices.Concat([]eventlog.Record{
		{Kind: eventlog.Process, Flags: eventlog.Hashed, Texts: []string{"node", "app"}},
		{Kind: eventlog.Site, ID: 1, Count: 9, Texts: []string{"target", "a\x1b[2J.c", "main"}},
		{Kind: eventlog.Name, ID: 2, Texts: []string{"big"}},
		{Kind: eventlog.Name, ID: 3, Texts: []string{"small"}},
	}, records) {
		log = eventlog.Append(log, &r)
	}
	return log
}

// round sends 3 KiB and 1 KiB in 8 us, runs a kernel for 10 us, and takes 21 us, 1 of them to hash.
func round(at time.Duration) []eventlog.Record {
	return []eventlog.Record{
		{Kind: eventlog.Begin, ID: 1, Time: at},
		{Kind: eventlog.Send, ID: 2, Host: 1 << 20, Size: 3072, Hash: 1},
		{Kind: eventlog.Send, ID: 3, Host: 2 << 20, Size: 1024, Hash: 2},
		{Kind: eventlog.Work, ID: uint64(eventlog.Sending), Time: at, Duration: 8 * us},
		{Kind: eventlog.Work, ID: uint64(eventlog.Kernel), Time: at + 8*us, Duration: 10 * us},
		{Kind: eventlog.End, Time: at + 21*us, Duration: 21 * us, Count: uint64(us)},
	}
}

func TestSummaryPricesWasteByItsShareOfTheCopies(t *testing.T) {
	p := New()
	if err := p.Add(bytes.NewReader(logOf(slices.Concat(round(0), round(time.Second), round(2*time.Second))...)), nil); err != nil {
		t.Fatal(err)
	}
	summary := strings.Join(strings.Fields(p.Summary()), " ")
	rest := summary
	for _, want := range []string{
		"a\uFFFD[2J.c:9 target 3 30.0 us 24.0 us 12.0 KiB 0 6.00 us",
		"duplicate-transfer: big", "2 times estimated saving: 12.0 us, 6.00 KiB",
		"duplicate-transfer: small", "estimated saving: 4.00 us, 2.00 KiB",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("want %q next in %q", want, summary)
		}
	}
}

func TestMergingKeepsEveryPartAndEachLongSpan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := timeline{limit: 2000, labelIDs: map[label]int32{}, tracks: make([]track, 3)}
	var clocks [3]time.Duration
	var busy time.Duration
	for i := range 50_000 {
		s := span{track: random.Int32N(3), length: time.Duration(random.IntN(5000))}
		if i%5000 == 0 {
			s.length = time.Second
		}
		s.start = clocks[s.track] + time.Duration(random.IntN(5000))
		clocks[s.track], busy = s.end(), busy+s.length
		if all.add(s, label{}); len(all.spans) > 2006 {
			t.Fatalf("%d spans are kept", len(all.spans))
		}
	}
	view := all.view(500)
	parts, long := uint64(0), 0
	for i, s := range view.spans {
		if parts, busy = parts+s.parts, busy-s.busy; s.parts == 1 && s.length == time.Second {
			long++
		}
		if i > 0 && view.spans[i-1].track == s.track && view.spans[i-1].end() > s.start {
			t.Fatalf("%+v overlaps %+v", view.spans[i-1], s)
		}
	}
	if len(view.spans) > 503 || parts != 50_000 || busy != 0 || long != 10 {
		t.Errorf("%d spans have %d parts, %d of them long, and miss %v", len(view.spans), parts, long, busy)
	}
}

func TestMemoryCurveKeepsABriefPeak(t *testing.T) {
	var s series
	for i := range time.Duration(100_000) {
		bytes := int64(100)
		if i == 77_777 {
			bytes = 1 << 30
		}
		s.change(i*time.Microsecond, bytes)
		s.change(i*time.Microsecond+10, -bytes)
	}
	var peak, last uint64
	for _, last = range s.steps {
		peak = max(peak, last)
	}
	if len(s.samples) > mostSamples || peak != 1<<30 || last != 0 {
		t.Errorf("%d samples peak at %d and end at %d", len(s.samples), peak, last)
	}
}

func FuzzAnyLogGivesAnErrorOrAWholeProfile(f *testing.F) {
	f.Add(logOf(round(0)...))
	f.Add(logOf(round(0)[:3]...))
	f.Add(logOf(round(0)[1:]...))
	f.Add(logOf(launches(us)[:40]...))
	f.Add(logOf(round(0)[0], eventlog.Record{Kind: eventlog.Alloc, Host: 8, Size: 100}, eventlog.Record{Kind: eventlog.Free, Size: 200}))
	f.Fuzz(func(t *testing.T, log []byte) {
		p := New()
		if p.Add(bytes.NewReader(log), &Run{}) != nil {
			return
		}
		var trace bytes.Buffer
		if err := p.WriteTrace(&trace); err != nil || !json.Valid(trace.Bytes()) {
			t.Fatalf("%v: %s", err, &trace)
		}
		if err := p.WritePage(io.Discard); err != nil || strings.Contains(p.Summary(), "\x1b") {
			t.Fatalf("%v: %q", err, p.Summary())
		}
	})
}
