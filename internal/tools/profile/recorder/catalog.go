package recorder

import (
	"cmp"
	"strings"
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/loader"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/profile/eventlog"
)

// catalog numbers sites, names and queues, and describes each in the log before anything uses it.
type catalog struct {
	write                func(eventlog.Record)
	program              string
	sites, names, queues sync.Map
	lastID               atomic.Uint64
	generation           atomic.Uint64
}

// entries is one operation's own copy of what it has looked up, which it reads without sharing.
type entries struct {
	generation uint64
	sites      map[siteKey]*site
	names      map[request.Name]uint64
	queues     map[device.Queue]uint64
}

type siteKey struct {
	site      request.Site
	caller    addr.Host
	construct event.Construct
	kernel    string // the instantiations of a template can share all the rest
}

type site struct {
	id     uint64
	gauges gauges
}

// forgetAddresses follows the unloading of a library, whose addresses another can take.
func (c *catalog) forgetAddresses() {
	c.sites.Clear()
	c.names.Clear()
	c.generation.Add(1)
}

// intern returns the value of a key. Threads that race may each describe one, and one is kept.
func intern[K comparable, V any](own map[K]V, shared *sync.Map, key K, describe func() V) V {
	value, known := own[key]
	if known {
		return value
	}
	found, known := shared.Load(key)
	if !known {
		found, _ = shared.LoadOrStore(key, describe())
	}
	own[key] = found.(V)
	return found.(V)
}

// site is an operation's first look-up.
func (c *catalog) site(known *entries, op *event.Operation) *site {
	if generation := c.generation.Load(); known.sites == nil || known.generation != generation {
		*known = entries{generation, map[siteKey]*site{}, map[request.Name]uint64{}, map[device.Queue]uint64{}}
	}
	return intern(known.sites, &c.sites, siteKey{op.Plan.Site, op.Caller, op.Construct, op.Kernel}, func() *site {
		s, location := &site{id: c.lastID.Add(1)}, debuginfo.Locate(op.Plan.Site)
		record := eventlog.Record{
			Kind: eventlog.Site, ID: s.id, Count: uint64(location.Line),
			Texts: []string{op.Construct.String(), location.File, location.Function, op.Kernel},
		}
		if object, found := callersObject(op, location); found {
			record.Address, record.Texts = uint64(op.Caller-object.Bias), append(record.Texts, cmp.Or(object.Path, c.program))
		}
		c.write(record)
		return s
	})
}

// callersObject asks the loader only for a site that has no line of its own, nor in a kernel's name.
func callersObject(op *event.Operation, location debuginfo.Location) (loader.Object, bool) {
	if location.File != "" || strings.HasPrefix(op.Kernel, "__omp_offloading_") {
		return loader.Object{}, false
	}
	return loader.ObjectAt(op.Caller)
}

func (c *catalog) name(known *entries, name request.Name) uint64 {
	if name == 0 {
		return 0
	}
	return intern(known.names, &c.names, name, func() uint64 {
		id := c.lastID.Add(1)
		c.write(eventlog.Record{Kind: eventlog.Name, ID: id, Texts: []string{debuginfo.VariableOf(name).Expression}})
		return id
	})
}

func (c *catalog) queue(known *entries, q device.Queue) uint64 {
	return intern(known.queues, &c.queues, q, func() uint64 { return c.lastID.Add(1) })
}
