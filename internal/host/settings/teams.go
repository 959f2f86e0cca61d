package settings

import (
	"cmp"
	"strconv"
)

// Teams is what a teams construct gets where it has no clause: nteams-var and teams-thread-limit-var. Zero
// leaves the choice to the device.
type Teams struct {
	Count, Threads uint32
}

// PerDevice is a variable in all of its forms (OpenMP 6.0, chapter 4).
type PerDevice struct {
	plain, all, devices uint32
	numbered            [numberedDevices]uint32
}

// numberedDevices is how many of the _DEV_n forms are read.
const numberedDevices = 64

func (v *PerDevice) variables(name string) []variable {
	forms := []variable{{name, into(&v.plain, parseCount)}, {name + "_ALL", into(&v.all, parseCount)}, {name + "_DEV", into(&v.devices, parseCount)}}
	for number := range v.numbered {
		forms = append(forms, variable{name + "_DEV_" + strconv.Itoa(number), into(&v.numbered[number], parseCount)})
	}
	return forms
}

// on takes the most specific form. OpenMP gives the plain one to the host alone, and leaves a device's
// default open; LLVM's runtime takes the plain one for that.
func (v *PerDevice) on(number int) uint32 {
	var own uint32
	if number < numberedDevices {
		own = v.numbered[number]
	}
	return cmp.Or(own, v.devices, v.all, v.plain)
}

func (v *PerDevice) missedByHost() uint32 {
	if v.plain != 0 {
		return 0
	}
	return v.all
}

// TeamsOn returns the settings of one device.
func (s *Settings) TeamsOn(number int) Teams {
	return Teams{s.Teams.on(number), s.TeamThreads.on(number)}
}

// HostTeams returns the host's settings that come from the _ALL forms, which libomp does not read.
func (s *Settings) HostTeams() Teams {
	return Teams{s.Teams.missedByHost(), s.TeamThreads.missedByHost()}
}
