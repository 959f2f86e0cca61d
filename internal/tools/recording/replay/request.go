package replay

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/recording"
)

// items is a construct's list, as the core takes it.
type items []request.Item

func (list items) Append(to []request.Item) []request.Item { return append(to, list...) }
func (items) ReadSole(*request.Item) bool                  { return false }
func (items) Return(int, addr.Device)                      {}

// texts holds sites and names as a compiler lays them out. Reports may read them until the process ends.
type texts [][]byte

func (t *texts) keep(data []byte) addr.Host {
	*t = append(*t, data)
	return addr.Of(&data[0])
}

func (t *texts) describe(first, second string, line int) addr.Host {
	return t.keep(fmt.Appendf(nil, ";%s;%s;%d;0;;\x00", first, second, line))
}

func (t *texts) site(k recording.Kernel) request.Site {
	source := t.describe(cmp.Or(k.File, "unknown"), strings.ReplaceAll(k.Function(), ";", ""), k.Line)
	site := request.Site(t.keep(binary.LittleEndian.AppendUint64(make([]byte, debuginfo.SourceOffset), uint64(source))))
	if k.OpenACC {
		site |= request.OpenACC
	}
	return site
}

func (t *texts) name(variable string, k recording.Kernel) request.Name {
	return request.Name(t.describe(variable, cmp.Or(k.File, "the recording"), k.Line))
}
