package diagnose

import (
	"testing"
	"time"
)

// ages returns what a watchdog says after each of a row of glances, a second apart.
func ages(glances ...string) (longest []int) {
	w := watchdog[rune]{seen: map[rune]*age{}}
	for _, inFlight := range glances {
		longest = append(longest, int(w.glance([]rune(inFlight), time.Second)/time.Second))
	}
	return longest
}

func TestWatchdogAgesOnlyWhatIsStuck(t *testing.T) {
	for name, c := range map[string]struct {
		glances []string
		want    int
	}{
		"one operation":                    {[]string{"a", "a", "a", "a"}, 3},
		"a new one each time":              {[]string{"a", "b", "c", "d"}, 0},
		"a queue that drains":              {[]string{"abcd", "bcd", "cd", "d"}, 0},
		"a queue that stops draining":      {[]string{"abcd", "bcd", "bcd", "bcd"}, 2},
		"stuck while later ones get along": {[]string{"a", "ab", "ac", "ad"}, 3},
	} {
		if got := ages(c.glances...); got[len(got)-1] != c.want {
			t.Errorf("%s: the ages are %v, and the last must be %d", name, got, c.want)
		}
	}
}
