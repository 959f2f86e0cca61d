package offload

import (
	"ferry/internal/core/geometry"
	"ferry/internal/host/settings"
)

// Teams returns what the device gives a teams construct that has no clause.
func (d *Device) Teams() settings.Teams { return *d.teams.Load() }

// HostTeams returns the settings that the host's runtime must be told of.
func (r *Runtime) HostTeams() settings.Teams { return r.settings.HostTeams() }

// SetTeams changes Teams for later launches. No construct may be starting on the device meanwhile
// (OpenMP 6.0, sections 24.12 and 24.14).
func (t *Thread) SetTeams(d *Device, teams settings.Teams) error {
	if d.Info.IsGPU() {
		teams.Threads = min(teams.Threads, uint32(d.Info.MaxThreads))
	}
	if old := d.teams.Swap(&teams); *old == teams || !d.Info.IsGPU() {
		return nil
	}
	loaded := map[*module]bool{}
	for _, k := range *d.kernels.Load() {
		k.reshape()
		loaded[k.module] = true
	}
	for m := range loaded { // omp_get_max_teams reads the image's environment
		own, err := t.queue(d)
		if err == nil {
			err = d.catchUp()
		}
		if err == nil {
			err = d.writeEnvironments(own.Queue, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *kernel) shapeOf(resolved *resolvedKernel) geometry.Shape {
	d := k.module.device
	return geometry.New(resolved.traits, resolved.handle, &d.Info, d.Teams(), d.runtime.settings.SharedBytes)
}

func (k *kernel) reshape() {
	k.resolving.Lock()
	defer k.resolving.Unlock()
	if old := k.resolved.Load(); old != nil {
		fresh := *old
		fresh.shape = k.shapeOf(old)
		k.resolved.Store(&fresh)
	}
}
