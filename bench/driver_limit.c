// Cases of offload_bench, written by hand against the CUDA driver: what no runtime's copies can beat.
#include <cuda.h>
#include <omp.h>

#include "measure.h"

#define CHECK(call) require((call) == CUDA_SUCCESS, #call)

enum { THREADS = 16, ROUNDS = 1000, SMALL = 4096, LARGE = 256 << 20 };

static CUcontext context;
static CUfunction nothing;
static CUgraphExec graph;
static CUstream streams[THREADS];
static CUdeviceptr on_device;
static char *pinned;

static void launch(CUstream stream) { CHECK(cuLaunchKernel(nothing, 1, 1, 1, 128, 1, 1, 0, stream, NULL, NULL)); }

// The fastest way that was found: a graph of the one kernel, and a flag that the stream writes after it.
static double launches(size_t waits) {
  volatile unsigned *flag = (unsigned *)pinned;
  double start = micros();
  *flag = 0;
  for (unsigned r = 1; r <= ROUNDS; r++) {
    CHECK(cuGraphLaunch(graph, streams[0]));
    if (!waits && r < ROUNDS) continue;
    CHECK(cuStreamWriteValue32(streams[0], (CUdeviceptr)flag, r, 0));
    while (*flag != r) {}
  }
  return (micros() - start) / ROUNDS;
}

static void make_graph(void) {
  CUgraph source;
  CHECK(cuStreamBeginCapture(streams[0], CU_STREAM_CAPTURE_MODE_GLOBAL));
  launch(streams[0]);
  CHECK(cuStreamEndCapture(streams[0], &source));
  CHECK(cuGraphInstantiate(&graph, source, 0));
}

static double small_regions(size_t threads) {
  double start = micros();
#pragma omp parallel num_threads(threads)
  {
    static _Thread_local char arrays[4 * SMALL];
    int own = omp_get_thread_num(), offset = own * sizeof arrays;
    CHECK(cuCtxSetCurrent(context));
    for (int r = 0; r < ROUNDS; r++) {
      memcpy(pinned + offset, arrays, sizeof arrays);
      CHECK(cuMemcpyHtoDAsync(on_device + offset, pinned + offset, sizeof arrays, streams[own]));
      launch(streams[own]);
      CHECK(cuMemcpyDtoHAsync(pinned + offset, on_device + offset, SMALL, streams[own]));
      CHECK(cuStreamSynchronize(streams[own]));
      memcpy(arrays, pinned + offset, SMALL);
    }
  }
  return (micros() - start) / ROUNDS / threads;
}

static double pinned_round_trip(size_t bytes) {
  double start = micros();
  CHECK(cuMemcpyHtoD(on_device, pinned, bytes));
  CHECK(cuMemcpyDtoH(pinned, on_device, bytes));
  return 2 * bytes / (micros() - start) / 1e3;
}

static double device_copy(size_t bytes) {
  double start = micros();
  for (int r = 0; r < 10; r++) CHECK(cuMemcpyDtoDAsync(on_device + bytes, on_device, bytes, streams[0]));
  CHECK(cuStreamSynchronize(streams[0]));
  return 20.0 * bytes / (micros() - start) / 1e3;
}

static const bench_case cases[] = {
    {"empty", "us", launches, 1},           {"resident", "us", launches, 1},
    {"map_small", "us", small_regions, 1},  {"threads", "us", small_regions, THREADS},
    {"nowait_chain", "us", launches, 0},    {"map_large", "GB/s", pinned_round_trip, LARGE},
    {"triad", "GB/s", device_copy, 4ul * LARGE}, {"sum_large", "GB/s", device_copy, 4ul * LARGE},
};

int main(int argc, char **argv) {
  CUmodule module;
  CHECK(cuInit(0));
  CHECK(cuDevicePrimaryCtxRetain(&context, 0));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuModuleLoadData(&module, ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry nothing() { ret; }"));
  CHECK(cuModuleGetFunction(&nothing, module, "nothing"));
  CHECK(cuMemAlloc(&on_device, 8ul * LARGE));
  CHECK(cuMemHostAlloc((void **)&pinned, LARGE, 0));
  for (int i = 0; i < THREADS; i++) CHECK(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
  make_graph();
  run_cases(cases, sizeof cases / sizeof *cases, argc, argv);
}
