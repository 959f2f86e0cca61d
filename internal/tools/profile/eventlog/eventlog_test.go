package eventlog

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func readAll(data []byte) (records []Record, err error) {
	err = Read(bytes.NewReader(data), func(r *Record) error {
		records = append(records, *r)
		return nil
	})
	return records, err
}

func randomRecord(random *rand.Rand) Record {
	var all numbers
	for i := range all {
		all[i] = random.Uint64() >> (2 + random.IntN(80))
	}
	r, _ := all.record(Kind(1 + random.IntN(int(End))))
	for range random.IntN(3) {
		r.Texts = append(r.Texts, strings.Repeat("é\x00", random.IntN(100)))
	}
	return r
}

func TestEveryThreadsRecordsComeBackInOrderWithNoFlush(t *testing.T) {
	w, err := Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var written [3][]Record
	var threads sync.WaitGroup
	for thread := range written {
		threads.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(thread)))
			for _, count := range append([]int{2000}, random.Perm(40)...) { // the first batch is larger than a window
				var batch []byte
				for range count {
					r := randomRecord(random)
					r.Thread = uint64(thread)
					batch, written[thread] = Append(batch, &r), append(written[thread], r)
				}
				if err := w.Write(batch); err != nil {
					t.Error(err)
				}
			}
		})
	}
	threads.Wait()
	data, _ := os.ReadFile(w.Path())
	records, err := readAll(data)
	var read [3][]Record
	for _, r := range records {
		read[r.Thread] = append(read[r.Thread], r)
	}
	if diff := cmp.Diff(written, read); diff != "" || err != nil {
		t.Errorf("%v (-written +read):\n%.2000s", err, diff)
	}
}

// versionOne must stay readable for as long as Version is 1.
const versionOne = "ferry events\n\x01" + "\x05\x47\x02\x03\xe8\x07\x04" + "\x04\x82\x20\x07\x01\x03a[0"

func TestVersionOneKeepsItsMeaning(t *testing.T) {
	want := []Record{{Kind: Begin, Slot: 2, ID: 3, Time: time.Microsecond, Thread: 4}, {Kind: Name, ID: 7, Texts: []string{"a[0"}}}
	if got, err := readAll([]byte(versionOne)); !cmp.Equal(want, got) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := readAll([]byte(versionOne[:len(versionOne)-1])); !cmp.Equal(want[:1], got) || !errors.Is(err, ErrDamaged) {
		t.Errorf("a log that is cut short gives %+v, %v", got, err)
	}
	if _, err := readAll([]byte(magic + "\x02")); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("a later version gives %v", err)
	}
}
