package conformance

import (
	"math"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

func kernelReceivesArguments(b *bench) {
	q, out := b.queue(), b.alloc(device.Global, 32)
	values := []uint64{0x5a, 0x12345678, 0x0123456789abcdef, math.Float64bits(-2.5)}
	b.launch(q, b.kernel(b.load(q), "echo"), append([]uint64{uint64(out)}, values...)...)
	wantSame("arguments", as[uint64](b.read(q, out, 32)), values)
}

func kernelHasItsGeometry(b *bench) {
	b.needsGPU()
	q := b.queue()
	kernel := b.kernel(b.load(q), "geometry")
	for _, shape := range [][2]int{{1, 1}, {3, b.Info().WarpSize + 1}, {2, kernel.MaxThreads()}} {
		teams, threads := shape[0], shape[1]
		want(kernel.Resident(threads) >= b.Info().Units, "%d teams fit on %d units", kernel.Resident(threads), b.Info().Units)
		var expected []int32
		for i := range teams * threads {
			expected = append(expected, int32(teams), int32(threads), int32(i/threads))
		}
		out := b.alloc(device.Global, 4*len(expected))
		must(q.Launch(b.grid(kernel, teams, threads, uint64(out))))
		wantSame("teams, threads and team of each thread", as[int32](b.read(q, out, 4*len(expected))), expected)
	}
}

func kernelReachesHostMemory(b *bench) {
	q := b.queue()
	step := b.kernel(b.load(q), "step")
	for _, space := range []device.Space{device.Pinned, device.Shared} {
		address := b.alloc(space, 8)
		values := addr.Array[uint32](addr.Host(address), 2)
		values[0], values[1] = 1, 2
		b.launch(q, step, 2, uint64(address), 10)
		b.wait(q)
		wantSame("host memory after a kernel", values, []uint32{13, 16})
	}
}

func impossibleLaunchIsRefused(b *bench) {
	b.needsGPU()
	q := b.queue()
	kernel := b.kernel(b.load(q), "count")
	tooMuchMemory := b.grid(kernel, 1, 1)
	tooMuchMemory.SharedBytes = 1 << 30
	want(get(b.NewQueue()).Launch(tooMuchMemory) != nil, "a team got 1 GiB of shared memory")
	want(get(b.NewQueue()).Launch(b.grid(kernel, 1, 1<<16)) != nil, "a team got 65,536 threads")
	b.launch(q, kernel)
}

func (b *bench) global(q device.Queue, module device.Module, name string) int64 {
	return as[int64](b.read(q, get(module.Global(name)), 8))[0]
}

func modulesHaveOwnGlobals(b *bench) {
	q := b.queue()
	first, second := b.load(q), b.load(q)
	hundred := b.ordinary(8)
	as[int64](hundred)[0] = 100
	upload(q, get(first.Global("counter")), hundred)
	b.launch(q, b.kernel(first, "count"))
	wantSame("the two counters", []int64{b.global(q, first, "counter"), b.global(q, second, "counter")}, []int64{102, 40})
}

func constructorsRunOnce(b *bench) {
	q := b.queue()
	runs := b.global(q, b.load(q), "constructed")
	want(runs == 1, "the constructor ran %d times", runs)
}

func missingSymbolIsAnError(b *bench) {
	module := b.load(b.queue())
	_, err := module.Global("no_such_global")
	want(err != nil, "a global that is not in the image was found")
	_, err = module.Kernel("no_such_kernel")
	want(err != nil, "a kernel that is not in the image was found")
}
