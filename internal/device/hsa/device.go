// Package hsa runs gfx images on AMD GPUs, through AMD's HSA runtime.
//
// No wait here sleeps in the runtime or depends on an interrupt: completion is read from signals.
// An operation waits only for operations that were submitted before it, and keeps their signals
// from being reused, so queues that share a ring cannot deadlock. Any failure fails the whole
// device, since the packets behind a failed one never start.
//
// The runtime is never shut down and no ring is destroyed: the runtime can hang while it does so.
// No lock is taken while another is held.
//
// An agent is HSA's word for a processor. A ring is a hardware queue, a packet is one command in it, and a
// signal is a counter that the GPU lowers when a packet or a copy is complete.
package hsa

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"ferry/internal/device"
	"ferry/internal/device/hsa/codeobject"
	"ferry/internal/device/image"
)

// Kind is the back end for AMD GPUs. The runtime itself applies ROCR_VISIBLE_DEVICES.
var Kind = device.Kind{Name: "hsa", Target: image.AMD, Find: sync.OnceValues(find)}

// system is what all GPUs of the process share.
type system struct {
	host                     uintptr // the first CPU agent
	pinnedPool, argumentPool uintptr
	agents                   []uintptr // of the GPUs
	ticksPerSecond           uint64
	watchFaults              func() (*services, error)
}

type gpu struct {
	*system
	agent, profile, pool uintptr
	info                 device.Info
	targets              []codeobject.TargetID
	groupBytes           uint64 // LDS in a compute unit
	wavesPerUnit, simds  int
	ringSize             int
	ordinal              atomic.Int32 // among the GPUs, as HIP numbers them

	config     device.Config
	services   *services
	rings      [ringCount]func() (*ring, error)
	queuesMade atomic.Uint32
	operations operationPool
	health     health
	printer    printer
}

func find() ([]device.Device, error) {
	if err := openLibrary(); err != nil {
		return nil, err
	}
	if err := hsaInit.call(); err != nil {
		return nil, fmt.Errorf("%w: AMD's runtime found no GPU; is the amdgpu driver loaded, and may this user open /dev/kfd? (%w)", device.ErrNoDriver, err)
	}
	s, err := newSystem()
	if err != nil {
		return nil, err
	}
	var devices []device.Device
	for _, agent := range s.agents {
		g, err := s.describe(agent)
		if err != nil {
			return nil, err
		}
		devices = append(devices, g)
	}
	if devices == nil {
		return nil, fmt.Errorf("%w: AMD's runtime lists no GPU; is ROCR_VISIBLE_DEVICES hiding them?", device.ErrNoDriver)
	}
	return devices, nil
}

func newSystem() (*system, error) {
	s := &system{watchFaults: sync.OnceValues(watchFaults)}
	agents, err := iterateAgents.collect()
	if err != nil {
		return nil, err
	}
	for _, agent := range agents {
		q := query{get: agentGetInfo, object: agent}
		kind := q.number(agentDeviceType)
		if q.err != nil {
			return nil, q.err
		}
		if kind == deviceTypeGPU {
			s.agents = append(s.agents, agent)
		}
		if kind == deviceTypeCPU && s.argumentPool == 0 { // a NUMA node may have no memory
			pools, err := poolsOf(agent)
			if err != nil {
				return nil, err
			}
			s.host, s.argumentPool = agent, pools.arguments
			s.pinnedPool = cmp.Or(pools.fine, pools.arguments)
		}
	}
	return s, systemGetInfo.call(systemTimestampFrequency, uintptr(unsafe.Pointer(&s.ticksPerSecond)))
}

func (s *system) describe(agent uintptr) (*gpu, error) {
	pools, err := poolsOf(agent)
	if err != nil {
		return nil, err
	}
	targets, err := targetsOf(agent)
	if err != nil {
		return nil, err
	}
	q := query{get: agentGetInfo, object: agent}
	g := &gpu{
		system: s, agent: agent, pool: pools.coarse, groupBytes: pools.groupBytes, targets: targets,
		profile:      uintptr(q.number(agentProfile)),
		wavesPerUnit: q.number(agentWavesPerUnit),
		simds:        q.number(agentSIMDsPerUnit),
		ringSize:     min(q.number(agentMaxQueueSize), ringPackets),
		info: device.Info{
			Kind: "hsa", Name: cmp.Or(q.text(agentProductName), "AMD "+targets[0].Processor),
			Arch: targets[0].String(), UID: q.text(agentUUID), Memory: pools.coarseBytes, Staged: true,
			Units: q.number(agentComputeUnits), WarpSize: q.number(agentWavefrontSize), MaxThreads: q.number(agentMaxGroupSize),
			MaxGridThreads: math.MaxUint32, SharedBytes: uint32(pools.groupBytes),
		},
	}
	if g.info.UID == "GPU-XX" { // the runtime's word for none
		g.info.UID = ""
	}
	// An older runtime knows neither attribute, and leaves both at zero.
	g.info.ClockHertz = attribute[uint64](&query{get: agentGetInfo, object: agent}, agentTimestampFrequency)
	_ = systemGetInfo.call(systemSharesAllMemory, uintptr(unsafe.Pointer(&g.info.ReachesHost)))
	return g, q.err
}

// targetsOf lists what a GPU runs: its own processor first, then any generic ones that cover it.
func targetsOf(agent uintptr) ([]codeobject.TargetID, error) {
	isas, err := iterateISAs.collect(agent)
	if len(isas) == 0 {
		return nil, cmp.Or(err, errors.New("AMD's runtime names no instruction set for a GPU"))
	}
	var targets []codeobject.TargetID
	for _, isa := range isas {
		q := query{get: isaGetInfo, object: isa}
		targets = append(targets, codeobject.ParseTargetID(q.text(isaName)))
		err = cmp.Or(err, q.err)
	}
	return targets, err
}

func (g *gpu) Info() device.Info { return g.info }

// Runs accepts an AMD image whose metadata it cannot read, so that Load says what is wrong with it.
func (g *gpu) Runs(candidate *image.Image) bool {
	if candidate.Target != image.AMD || candidate.Bitcode != nil {
		return false
	}
	object, err := codeobject.Read(candidate)
	return err != nil || slices.ContainsFunc(g.targets, object.Target.RunsOn)
}

func (g *gpu) Open(config device.Config) (err error) {
	g.config = config
	g.health.start()
	for i := range g.rings {
		g.rings[i] = sync.OnceValues(g.newRing)
	}
	g.services, err = g.watchFaults()
	return err
}
