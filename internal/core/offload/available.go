package offload

import (
	"strconv"
	"strings"

	"ferry/internal/device"
	"ferry/internal/host/settings"
)

// candidate is a device that can run the program.
type candidate struct {
	backEnd device.Device
	uid     string
}

// available applies OMP_AVAILABLE_DEVICES. A device with no identity of its own is named by the number that it
// has without that setting.
func (r *Runtime) available(backEnds []device.Device) (chosen []candidate) {
	all, traits := make([]candidate, len(backEnds)), make([]settings.Traits, len(backEnds))
	for place, backEnd := range backEnds {
		info := backEnd.Info()
		if info.UID == "" {
			info.UID = info.Kind + "-" + strconv.Itoa(place)
		}
		all[place], traits[place] = candidate{backEnd, info.UID}, traitsOf(info)
	}
	if r.settings.Available == nil {
		return all
	}
	for _, place := range r.settings.Available.Select(traits) {
		chosen = append(chosen, all[place])
	}
	return chosen
}

// traitsOf uses the names that clang matches in a context selector.
func traitsOf(info device.Info) settings.Traits {
	isa, _, _ := strings.Cut(info.Arch, ":")
	traits := settings.Traits{"kind": {"any", "nohost", "gpu"}, "isa": {isa, info.Arch}, "uid": {strings.ToLower(info.UID)}}
	switch {
	case strings.HasPrefix(isa, "sm_"):
		traits["vendor"], traits["arch"] = []string{"nvidia"}, []string{"nvptx", "nvptx64"}
	case strings.HasPrefix(isa, "gfx"):
		traits["vendor"], traits["arch"] = []string{"amd"}, []string{"amdgcn"}
	default:
		traits["kind"], traits["arch"] = []string{"any", "nohost", "cpu"}, []string{"x86_64"}
	}
	return traits
}
