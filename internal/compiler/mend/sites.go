package mend

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// launch matches the start of a kernel, whose name ends with its function, its line and perhaps a number.
var launch = regexp.MustCompile(`(@__tgt_target_kernel\(ptr (?:nonnull )?)@[\w.]+(, .*@\.__omp_offloading_[0-9a-f]+_[0-9a-f]+_(\S+)_l(\d+)(?:_\d+)?\.region_id)`)

// Sites tells the runtime where each kernel of flang's is, as clang's host code does. files has the file of each
// kernel's line.
func Sites(text string, files map[int]string, sourceName func(string) string) string {
	var sites strings.Builder
	text = launch.ReplaceAllStringFunc(text, func(call string) string {
		parts := launch.FindStringSubmatch(call)
		line, _ := strconv.Atoi(parts[4])
		name, source := fmt.Sprint("@ferry.site.", sites.Len()), fmt.Sprintf(";%s;%s;%d;1;;\x00", files[line], sourceName(parts[3]), line)
		fmt.Fprintf(&sites, "%s.text = private constant [%d x i8] c\"", name, len(source))
		for _, c := range []byte(source) {
			fmt.Fprintf(&sites, `\%02X`, c)
		}
		fmt.Fprintf(&sites, "\"\n%s = private constant { i32, i32, i32, i32, ptr } { i32 0, i32 2, i32 0, i32 0, ptr %[1]s.text }\n", name)
		return parts[1] + name + parts[2]
	})
	return text + sites.String()
}
