package jobs

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/toolchain"
)

const lacksWideReals = "(KIND=10) is not an enabled type for this target"

// targetAttributes matches what flang's MLIR says of its target. Flang fills in a layout that is missing.
var targetAttributes = regexp.MustCompile(`dlti\.dl_spec = .*?>, (fir\.)|fir\.target_features = .*?>, |llvm\.data_layout = ".*?", `)

// runFrontEnd turns a source into a GPU's IR. For NVIDIA, flang refuses a file that so much as names real(10),
// as its own module ieee_arithmetic does. Such a file is read as if for AMD, and only then given its target.
func (b *build) runFrontEnd(options, output, source job) error {
	if !b.Compiler.IsFlang() || !options.isForNVIDIA() {
		return b.show(slices.Concat(options, output, source))
	}
	var messages bytes.Buffer
	quiet := *b
	quiet.stderr = &messages
	if err := quiet.show(slices.Concat(options, output, source)); err == nil || !strings.Contains(messages.String(), lacksWideReals) {
		_, _ = messages.WriteTo(b.stderr) // there is nowhere to report that this failed
		return err
	}
	const standIn = "gfx90a"
	file, forAMD := b.newFile("device-%d.mlir"), job{"-triple", toolchain.AMD.Triple, "-target-cpu", standIn}
	reading := options.without(1, "-triple", "-target-cpu", "-target-feature")
	if err := b.show(slices.Concat(reading, forAMD, job{"-mmlir", "-mlir-print-debuginfo", "-emit-hlfir", "-o", file}, source)); err != nil {
		return err
	}
	retarget := strings.NewReplacer(`triple = "`+toolchain.AMD.Triple, `triple = "`+toolchain.NVIDIA.Triple, `cpu = "`+standIn, `cpu = "`+options.value("-target-cpu"))
	if _, err := rewrite(file, func(text string) string { return retarget.Replace(targetAttributes.ReplaceAllString(text, "$1")) }); err != nil {
		return err
	}
	return b.show(slices.Concat(options, output, job{"-x", "mlir", file}))
}
