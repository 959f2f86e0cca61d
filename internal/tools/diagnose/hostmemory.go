package diagnose

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"ferry/internal/core/addr"
)

// nullPages is what Linux keeps unmapped: an address below it came from a null pointer.
const nullPages = 64 << 10

// hostMemory is the readable ranges of the process, in order, and joined where they touch.
type hostMemory []hostRegion

type hostRegion struct {
	begin, end addr.Host
}

func readHostMemory() (regions hostMemory) {
	text, _ := os.ReadFile("/proc/self/maps") // without it, a report has no suspects
	for line := range strings.Lines(string(text)) {
		var begin, end addr.Host
		var rights string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &begin, &end, &rights); err != nil || rights[0] != 'r' {
			continue
		}
		if last := len(regions) - 1; last >= 0 && regions[last].end == begin {
			regions[last].end = end
		} else {
			regions = append(regions, hostRegion{begin, end})
		}
	}
	return regions
}

// find returns the place of the region that holds an address, or -1.
func (h hostMemory) find(address addr.Host) int {
	if len(h) == 0 || address < h[0].begin || address >= h[len(h)-1].end {
		return -1
	}
	at, _ := slices.BinarySearchFunc(h, address+1, func(r hostRegion, a addr.Host) int { return cmp.Compare(r.end, a) })
	if address < h[at].begin {
		return -1
	}
	return at
}

func (h hostMemory) holds(address addr.Host) bool { return h.find(address) >= 0 }
