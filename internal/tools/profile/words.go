package profile

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// printable keeps a program's text from steering a terminal or breaking a table.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// ending returns as much of the end of a text as fits in width.
func ending(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return "..." + string(runes[len(runes)-width+3:])
	}
	return text
}

// count returns a number with commas between its thousands.
func count(n uint64) string {
	if n < 1000 {
		return strconv.FormatUint(n, 10)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

func duration(d time.Duration) string { return scaled(float64(d), 1000, "ns", "us", "ms", "s") }

func size(bytes uint64) string { return scaled(float64(bytes), 1024, "B", "KiB", "MiB", "GiB", "TiB") }

// scaled returns three figures of a value, in the unit that suits it.
func scaled(value, step float64, units ...string) string {
	if value == 0 {
		return "0"
	}
	unit, decimals := 0, 0
	for ; value >= step && unit < len(units)-1; unit++ {
		value /= step
	}
	for limit := 99.95; unit > 0 && value < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + " " + units[unit]
}
