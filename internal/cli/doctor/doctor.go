// Package doctor describes a machine and a program as Ferry sees them, and says what to install or change.
package doctor

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"ferry/internal/compiler/toolchain"
	"ferry/internal/device"
	"ferry/internal/host/installation"
)

// Report is what an examination found.
type Report struct {
	sections []section
	problems []string // what keeps Ferry or the program from working
	advice   []string // what would let it do more
}

type section struct {
	title string
	rows  [][2]string
}

// Examine looks at the installation, the compilers, the devices of kinds and, unless it is "", a program.
func Examine(tree installation.Tree, kinds []device.Kind, program string) *Report {
	r := new(Report)
	if err := tree.Check(); err != nil {
		r.problem("%v", err)
	}
	devices := r.examineDevices(kinds)
	r.examineCompilers(devices)
	if program != "" {
		r.examineProgram(tree, program, devices)
	}
	return r
}

func (r *Report) examineDevices(kinds []device.Kind) []device.Device {
	r.begin("Devices")
	var all []device.Device
	for _, kind := range kinds {
		devices, err := kind.Find()
		if err != nil {
			r.row(kind.Name, "none (%v)", err)
			if !errors.Is(err, device.ErrNoDriver) {
				r.problem("the %s driver is installed but does not work: %v", kind.Name, err)
			}
		}
		for _, found := range devices {
			r.row(kind.Name, "%s", describe(found.Info(), kind))
		}
		all = append(all, devices...)
	}
	return all
}

func describe(info device.Info, kind device.Kind) string {
	facts := []string{info.Name}
	if info.Arch != "" {
		facts = append(facts, info.Arch)
	}
	if info.Memory > 0 {
		facts = append(facts, fmt.Sprintf("%.0f GiB", float64(info.Memory)/(1<<30)))
	}
	if info.ReachesHost {
		facts = append(facts, "unified shared memory")
	}
	if kind.OnRequest {
		facts = append(facts, "only with --device "+kind.Name)
	}
	return strings.Join(facts, ", ")
}

func (r *Report) examineCompilers(devices []device.Device) {
	r.begin("Compilers")
	for _, language := range []toolchain.Language{toolchain.C, toolchain.CXX, toolchain.Fortran} {
		compiler, err := toolchain.Find(language)
		if err != nil {
			r.row(language.Name, "none")
			r.advise("to compile %s: %v", language.Name, err)
			continue
		}
		if err := compiler.Check(); err != nil {
			r.row(language.Name, "%s, incomplete", compiler.Path)
			r.advise("to compile %s: %v", language.Name, err)
			continue
		}
		targets := []string{"x86-64"}
		for _, vendor := range toolchain.Vendors {
			err := compiler.CanTarget(vendor, "")
			if err == nil {
				targets = append(targets, vendor.Name)
			} else if language.Name == toolchain.C.Name && hasGPUOf(vendor, devices) {
				r.advise("to compile for this machine's %s GPU: %v", vendor.Name, err)
			}
		}
		r.row(language.Name, "%s, version %d, builds for %s", compiler.Path, compiler.Version, strings.Join(targets, ", "))
	}
	for _, tools := range [][2]string{{"CUDA tools", installation.FindCUDA()}, {"ROCm", toolchain.FindROCm()}} {
		if tools[1] != "" {
			r.row(tools[0], "%s", tools[1])
		}
	}
}

func hasGPUOf(vendor toolchain.Vendor, devices []device.Device) bool {
	return slices.ContainsFunc(devices, func(d device.Device) bool {
		maker, err := toolchain.VendorOf(d.Info().Arch)
		return err == nil && maker == vendor
	})
}

func (r *Report) begin(title string) { r.sections = append(r.sections, section{title: title}) }

func (r *Report) row(label, format string, args ...any) {
	last := &r.sections[len(r.sections)-1]
	last.rows = append(last.rows, [2]string{label, fmt.Sprintf(format, args...)})
}

func (r *Report) problem(format string, args ...any) {
	r.problems = append(r.problems, fmt.Sprintf(format, args...))
}

func (r *Report) advise(format string, args ...any) {
	r.advice = append(r.advice, fmt.Sprintf(format, args...))
}

// Healthy reports whether nothing keeps Ferry, or the program, from working.
func (r *Report) Healthy() bool { return len(r.problems) == 0 }

// Write prints the report for a terminal.
func (r *Report) Write(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, s := range r.sections {
		fmt.Fprintf(table, "\n%s\n", s.title)
		for _, row := range s.rows {
			fmt.Fprintf(table, "  %s\t%s\n", row[0], row[1])
		}
	}
	fmt.Fprintln(table)
	for _, text := range r.advice {
		fmt.Fprintln(table, "advice:", text)
	}
	for _, text := range r.problems {
		fmt.Fprintln(table, "problem:", text)
	}
	if r.Healthy() {
		fmt.Fprintln(table, "No problems found.")
	}
	return table.Flush()
}
