package settings

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func readOne(name, value string) (Settings, []*Error) {
	return Read(func(asked string) string { return map[string]string{name: value}[asked] })
}

func TestValuesAreReadAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		name   string
		values []string
		apply  func(*Settings)
	}{
		{"FERRY_DEVICE", []string{"cuda,cpu", "CUDA, Cpu\r\n", " cuda cpu", "cuda,,cpu,"}, func(s *Settings) { s.Devices = []string{"cuda", "cpu"} }},
		{"FERRY_POOL_LIMIT", []string{"0", "0M", "0b"}, func(s *Settings) { s.PoolLimit = new(uintptr) }},
		{"FERRY_PINNED_LIMIT", []string{"1610612736", "1536M", "1.5G", "1.5 GiB", "1.5gb", "1572864k\r"}, func(s *Settings) { s.PinnedLimit = 3 << 29 }},
		{"FERRY_TIMEOUT", []string{"90", "90s", "1.5 min", "1m30s", "90 Seconds"}, func(s *Settings) { s.Timeout = 90 * time.Second }},
		{"FERRY_WARN_AFTER", []string{"0", "OFF", "no"}, func(s *Settings) { s.WarnAfter = 0 }},
		{"FERRY_ZERO_COPY", []string{"0", "False", "off "}, func(s *Settings) { s.ZeroCopy = false }},
		{"FERRY_RUN_AHEAD", []string{"on", "TRUE", "1\r"}, func(s *Settings) { s.RunAhead = true }},
		{"FERRY_EARLY_START", []string{"Off", "0"}, func(s *Settings) { s.EarlyStart = false }},
		{"FERRY_GRAPHS", []string{"0", "Off", "no\r"}, func(s *Settings) { s.Graphs = 0 }},
		{"FERRY_GRAPHS", []string{"1", " 01"}, func(s *Settings) { s.Graphs = 1 }},
		{"FERRY_GRAPHS", []string{"ON", "256"}, func(*Settings) {}},
		{"OMP_NUM_TEAMS", []string{"8", " 8\n", "08"}, func(s *Settings) { s.Teams.plain = 8 }},
		{"OMP_TEAMS_THREAD_LIMIT", []string{"2147483647"}, func(s *Settings) { s.TeamThreads.plain = 1<<31 - 1 }},
		{"LIBOMPTARGET_INFO", []string{"-1", "0xFFFFFFFF", "4294967295"}, func(s *Settings) { s.Info = 1<<32 - 1 }},
		{"LIBOMPTARGET_DEVICE_RTL_DEBUG", []string{"3"}, func(s *Settings) { s.DeviceDebug = 3 }},
		{"LIBOMPTARGET_STACK_SIZE", []string{"8192", "8K"}, func(s *Settings) { s.StackBytes = 8192 }},
		{"LIBOMPTARGET_HEAP_SIZE", []string{"1T"}, func(s *Settings) { s.HeapBytes = 1 << 40 }},
		{"LIBOMPTARGET_SHARED_MEMORY_SIZE", []string{"256"}, func(s *Settings) { s.SharedBytes = 256 }},
		{"LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS", []string{"1", "TRUE", "Yes"}, func(s *Settings) { s.AlwaysAttach = true }},
		{"FERRY_PINNED_LIMIT", []string{"", " \r\n"}, func(*Settings) {}},
	} {
		want, _ := readOne("", "")
		c.apply(&want)
		for _, value := range c.values {
			if got, failures := readOne(c.name, value); len(failures) > 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s=%q gave %+v and %v, want %+v", c.name, value, got, failures, want)
			}
		}
	}
}

func TestABadValueIsNamedAndChangesNothing(t *testing.T) {
	defaults, _ := readOne("", "")
	for name, values := range map[string][]string{
		"FERRY_POOL_LIMIT":           {"lots", "-1", "M", "1X", "nan", "inf", "1e30", "1 2"},
		"FERRY_TIMEOUT":              {"soon", "-5s", "on", "nan", "1e99"},
		"FERRY_ZERO_COPY":            {"2", "maybe"},
		"FERRY_GRAPHS":               {"-1", "many", "1.5"},
		"OMP_NUM_TEAMS":              {"0", "-4", "4.5", "four", "2147483648"},
		"OMP_NUM_TEAMS_DEV_1":        {"0", "many"},
		"OMP_TEAMS_THREAD_LIMIT_ALL": {"-1"},
		"OMP_AVAILABLE_DEVICES": {
			"0", "gpu", "kind(host)", "kind(gpu", "uid()", "*,", "* *", "*[]", "*[-1]", "*[0:1:0]", "*[99999999999]", "!*", "color(red)",
			"kind(gpu)&&isa(a)||isa(b)", "kind(gpu)[0]&&isa(a)", strings.Repeat("(", 1000),
		},
		"LIBOMPTARGET_INFO":               {"all", "0x100000000"},
		"LIBOMPTARGET_SHARED_MEMORY_SIZE": {"4G"}, // a launch has 32 bits for it
	} {
		for _, value := range values {
			got, failures := readOne(name, value)
			if len(failures) != 1 || !reflect.DeepEqual(got, defaults) {
				t.Errorf("%s=%q gave %+v and %v", name, value, got, failures)
				continue
			}
			if text := failures[0].Error(); !strings.Contains(text, name) || !strings.Contains(text, value) || !strings.Contains(text, "expected") {
				t.Errorf("%s=%q gave the message %q", name, value, text)
			}
			if failures[0].Fatal() != strings.HasPrefix(name, "FERRY_") {
				t.Errorf("%s: only Ferry's own settings may stop a program", name)
			}
		}
	}
}

func FuzzAnyValueIsReadOrRefused(f *testing.F) {
	f.Add("1.5 GiB")
	f.Add("0x1p70")
	f.Add("-0ib")
	f.Fuzz(func(t *testing.T, value string) {
		s, failures := Read(func(string) string { return value })
		if int(s.PinnedLimit) < 0 || s.Timeout < 0 || int32(s.TeamsOn(0).Count) < 0 || s.SharedBytes >= 1<<32 {
			t.Errorf("got %+v", s)
		}
		for _, failure := range failures {
			if strings.ContainsAny(failure.Error(), "\n\x1b") {
				t.Errorf("the message %q is not one plain line", failure)
			}
		}
	})
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30s": 30 * time.Second, "30": 30 * time.Second, "1": time.Second, "0.5": 500 * time.Millisecond, " 2 Min\r": 2 * time.Minute,
		"1h30m": 90 * time.Minute, "10 seconds": 10 * time.Second, "OFF": 0, "0": 0,
		"-1s": -1, "soon": -1, "inf": -1, "99999999999h": -1,
	} {
		s, failures := Read(func(name string) string { return map[string]string{"FERRY_TIMEOUT": text}[name] })
		if refused := len(failures) > 0; refused != (want < 0) || !refused && s.Timeout != want {
			t.Errorf("FERRY_TIMEOUT=%q gives %v and %v", text, s.Timeout, failures)
		}
	}
}
