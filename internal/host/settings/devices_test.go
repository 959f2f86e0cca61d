package settings

import (
	"slices"
	"testing"
)

var machine = []Traits{
	{"kind": {"gpu"}, "vendor": {"nvidia"}, "uid": {"gpu-a1"}},
	{"kind": {"gpu"}, "vendor": {"nvidia"}, "uid": {"gpu-b2"}},
	{"kind": {"gpu"}, "vendor": {"amd"}, "isa": {"gfx90a"}},
	{"kind": {"cpu"}},
}

func TestAvailableDevicesAreChosenAndOrdered(t *testing.T) {
	for text, want := range map[string][]int{
		"*":                                   {0, 1, 2, 3},
		"KIND ( GPU )\r\n":                    {0, 1, 2},
		"uid(GPU-B2), *":                      {1, 0, 2, 3},
		`uid("gpu-b2"),kind(gpu)[:2]`:         {1, 0},
		"*[3],*[1:2],*[9]":                    {3, 1, 2},
		"*[1::2]":                             {1, 3},
		"*[2:]":                               {2, 3},
		"*[0:0]":                              nil,
		"!kind(gpu)":                          {3},
		"!vendor(amd) && kind(gpu)":           {0, 1},
		"!(vendor(amd)||kind(cpu))[1]":        {1},
		"(kind(gpu)&&isa(gfx90a))||kind(cpu)": {2, 3},
		"vendor(other)":                       nil,
	} {
		s, failures := readOne("OMP_AVAILABLE_DEVICES", text)
		if len(failures) > 0 {
			t.Errorf("%q: %v", text, failures)
		} else if got := s.Available.Select(machine); !slices.Equal(got, want) || s.EarlyStart {
			t.Errorf("%q chooses %v, want %v and no early start", text, got, want)
		}
	}
}

func FuzzADeviceListChoosesEachDeviceOnce(f *testing.F) {
	f.Add("(kind(gpu)&&!vendor(amd))[0:2:1],uid(x)||isa(y),*")
	f.Fuzz(func(t *testing.T, text string) {
		if list, err := parseDeviceList(text); err == nil {
			chosen := slices.Sorted(slices.Values(list.Select(machine)))
			if len(slices.Compact(slices.Clone(chosen))) != len(chosen) {
				t.Errorf("chose %v", chosen)
			}
		}
	})
}

func TestTheMostSpecificFormWins(t *testing.T) {
	environment := map[string]string{}
	for _, c := range []struct {
		name, value        string
		host, first, other uint32
	}{
		{"OMP_NUM_TEAMS_ALL", "2", 2, 2, 2},
		{"OMP_NUM_TEAMS", "1", 0, 2, 2}, // libomp reads that one for the host
		{"OMP_NUM_TEAMS_DEV_0", "4", 0, 4, 2},
		{"OMP_NUM_TEAMS_DEV", "3", 0, 4, 3},
	} {
		environment[c.name] = c.value
		s, _ := Read(func(name string) string { return environment[name] })
		got := []Teams{s.HostTeams(), s.TeamsOn(0), s.TeamsOn(1), s.TeamsOn(1000)}
		if !slices.Equal(got, []Teams{{c.host, 0}, {c.first, 0}, {c.other, 0}, {c.other, 0}}) {
			t.Errorf("%v gives %v", environment, got)
		}
	}
}
