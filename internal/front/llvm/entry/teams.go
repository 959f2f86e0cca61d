package entry

import "C"

import (
	"fmt"

	"ferry/internal/front/instance"
	"ferry/internal/host/libomp"
	"ferry/internal/host/settings"
)

// teamsOf returns zeros for a number that names no device (OpenMP 6.0, sections 24.11 and 24.13).
func teamsOf(number int32) settings.Teams {
	d, err := instance.Core.Device(int(number))
	switch {
	case err != nil:
		return settings.Teams{}
	case d == nil:
		return libomp.Teams()
	}
	return d.Teams()
}

//export ferry_omp_get_device_num_teams
func ferry_omp_get_device_num_teams(number int32) int32 {
	defer instance.Guard()
	return int32(teamsOf(number).Count)
}

//export ferry_omp_get_device_teams_thread_limit
func ferry_omp_get_device_teams_thread_limit(number int32) int32 {
	defer instance.Guard()
	return int32(teamsOf(number).Threads)
}

//export ferry_omp_set_device_num_teams
func ferry_omp_set_device_num_teams(count, number int32) {
	defer instance.Guard()
	if count < 0 {
		instance.Check(fmt.Errorf("omp_set_device_num_teams was given %d teams; give 0 or more", count))
	}
	t := self()
	if d := deviceAt(t, number); d != nil {
		instance.Check(t.SetTeams(d, settings.Teams{Count: uint32(count), Threads: d.Teams().Threads}))
	} else {
		libomp.SetTeams(settings.Teams{Count: uint32(count)})
	}
}

//export ferry_omp_set_device_teams_thread_limit
func ferry_omp_set_device_teams_thread_limit(limit, number int32) {
	defer instance.Guard()
	if limit < 1 {
		instance.Check(fmt.Errorf("omp_set_device_teams_thread_limit was given %d threads; give 1 or more", limit))
	}
	t := self()
	if d := deviceAt(t, number); d != nil {
		instance.Check(t.SetTeams(d, settings.Teams{Count: d.Teams().Count, Threads: uint32(limit)}))
	} else {
		libomp.SetTeams(settings.Teams{Threads: uint32(limit)})
	}
}
