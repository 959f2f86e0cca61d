// Compare runs each case of a benchmark binary on LLVM's runtime and on Ferry, in turn, and prints
// a Markdown table. LLVM's runtime is the one that the loader finds for the binary.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tuning is the settings that help LLVM most on these cases.
var tuning = []string{
	"LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=4000000000",
	"LIBOMPTARGET_MAP_FORCE_ATOMIC=false",
	"LIBOMPTARGET_NUM_INITIAL_STREAMS=32",
}

const longestRun = 2 * time.Minute

// figure is one line of a benchmark's output.
type figure struct {
	name, unit string
	value      float64
}

// row is one case. A figure is NaN where its run failed or was not made.
type row struct {
	name, unit                string
	ferry, llvm, tuned, limit float64
}

func (r row) speedUp() float64 {
	if r.unit == "us" {
		return r.llvm / r.ferry
	}
	return r.ferry / r.llvm
}

func main() {
	log.SetFlags(0)
	ferry := flag.String("ferry", "build/bin/ferry", "the ferry command")
	limit := flag.String("limit", "", "a program that prints the limit of some cases")
	rounds := flag.Int("rounds", 3, "alternating runs of each case; the median counts")
	tuned := flag.Bool("tuned", false, "also run LLVM with tuned settings")
	chart := flag.String("chart", "", "write the speed-ups to this SVG file")
	if flag.Parse(); flag.NArg() != 1 || *rounds < 1 {
		log.Fatal("usage: compare [flags] BENCHMARK")
	}
	rows, err := measure(flag.Arg(0), *ferry, *limit, *rounds, *tuned)
	if err == nil {
		fmt.Print(table(rows))
	}
	if err == nil && *chart != "" {
		err = os.WriteFile(*chart, []byte(drawChart(rows)), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func measure(benchmark, ferry, limit string, rounds int, tuned bool) ([]row, error) {
	cases, err := run(nil, ferry, "run", "--", benchmark)
	var limits []figure
	if err == nil && limit != "" {
		limits, err = run(nil, limit)
	}
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, c := range cases {
		var ours, theirs, theirsTuned []float64
		for range rounds {
			theirs = append(theirs, peerValue(nil, benchmark, c.name))
			if tuned {
				theirsTuned = append(theirsTuned, peerValue(tuning, benchmark, c.name))
			}
			figures, err := run(nil, ferry, "run", "--", benchmark, c.name)
			if err != nil {
				return nil, err
			}
			ours = append(ours, valueOf(figures, c.name))
		}
		rows = append(rows, row{c.name, c.unit, median(ours), median(theirs), median(theirsTuned), valueOf(limits, c.name)})
	}
	return rows, nil
}

// peerValue goes on after a failure: LLVM's x86-64 device aborts in some cases.
func peerValue(settings []string, benchmark, name string) float64 {
	figures, err := run(settings, benchmark, name)
	if err != nil {
		log.Printf("on LLVM: %v", err)
	}
	return valueOf(figures, name)
}

func run(settings []string, argv ...string) ([]figure, error) {
	ctx, cancel := context.WithTimeout(context.Background(), longestRun)
	defer cancel()
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env, command.Stderr = append(os.Environ(), settings...), os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", command, err)
	}
	var figures []figure
	for line := range strings.Lines(string(output)) {
		var f figure
		if _, err := fmt.Sscan(line, &f.name, &f.value, &f.unit); err != nil {
			return nil, fmt.Errorf("%s printed %q: %w", command, line, err)
		}
		figures = append(figures, f)
	}
	return figures, nil
}

func valueOf(figures []figure, name string) float64 {
	if at := slices.IndexFunc(figures, func(f figure) bool { return f.name == name }); at >= 0 {
		return figures[at].value
	}
	return math.NaN()
}

func median(values []float64) float64 {
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// rounded gives three significant digits, or more before the point.
func rounded(value float64) string {
	if math.IsNaN(value) {
		return "-"
	}
	return strconv.FormatFloat(value, 'f', max(2-int(math.Log10(max(value, 1))), 0), 64)
}

func table(rows []row) string {
	var text strings.Builder
	text.WriteString("| Case | Unit | Ferry | LLVM | Tuned LLVM | Limit | Speed-up |\n|---|---|--:|--:|--:|--:|--:|\n")
	var logs, count float64
	for _, r := range rows {
		fmt.Fprintf(&text, "| `%s` | %s | %s | %s | %s | %s | %s |\n", r.name, r.unit,
			rounded(r.ferry), rounded(r.llvm), rounded(r.tuned), rounded(r.limit), rounded(r.speedUp()))
		if !math.IsNaN(r.speedUp()) {
			logs, count = logs+math.Log(r.speedUp()), count+1
		}
	}
	fmt.Fprintf(&text, "\nThe geometric mean of the speed-ups is %s.\n", rounded(math.Exp(logs/count)))
	return text.String()
}
