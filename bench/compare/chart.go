package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const (
	chartWidth = 720
	barsLeft   = 130
	barsWidth  = 350
	barsTop    = 44
	rowHeight  = 26
)

// drawChart draws each speed-up as a bar on a logarithmic scale that starts at 1.
func drawChart(rows []row) string {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return math.IsNaN(r.speedUp()) })
	largest := 10.0
	for _, r := range rows {
		largest = max(largest, r.speedUp())
	}
	x := func(speedUp float64) float64 { return barsLeft + barsWidth*math.Log(max(speedUp, 1))/math.Log(largest) }
	bottom := barsTop + rowHeight*len(rows)

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#24292f">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="24" font-size="15" font-weight="bold">Speed-up over LLVM's runtime, same binary (log scale)</text>
`, chartWidth, bottom+26)
	for tick := 1.0; tick <= largest; tick *= 10 {
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#d0d7de"/><text x="%.0[1]f" y="%[4]d" text-anchor="middle">%.0fx</text>`+"\n",
			x(tick), barsTop-4, bottom, bottom+16, tick)
	}
	for i, r := range rows {
		top, end := barsTop+rowHeight*i, x(r.speedUp())
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="18" fill="#1f6feb"/>`,
			barsLeft-8, top+14, html.EscapeString(r.name), barsLeft, top, end-barsLeft)
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d"><tspan font-weight="bold">%sx</tspan> (%s against %s %s)</text>`+"\n",
			end+6, top+14, rounded(r.speedUp()), rounded(r.ferry), rounded(r.llvm), html.EscapeString(r.unit))
	}
	return svg.String() + "</svg>\n"
}
