// Kernels run on threads of the stand-in's own, which are outside the program's parallel regions.
#pragma once
#include <condition_variable>

#include "modules.h"

enum { MOST_PARAMETER_BYTES = 4096, REGISTER_ARGUMENTS = 6 };

struct Launch {
  CUfunction function;
  uint64_t arguments[MOST_PARAMETER_BYTES / 8];
  bool started, finished;

  // A large struct goes on the stack just where further integers would, and a function ignores those past its own.
  void run() {
    using word = uint64_t;
    struct Rest {
      word words[MOST_PARAMETER_BYTES / 8 - REGISTER_ARGUMENTS];
    } rest;
    // Clang 23's x86-64 code takes its arguments' addresses, in the place that earlier code leaves unread.
    word *a = arguments, *addresses[MOST_PARAMETER_BYTES / 8];
    for (size_t i = 0; i < std::size(addresses); i++) addresses[i] = &a[i];
    memcpy(&rest, a + REGISTER_ARGUMENTS, sizeof rest);
    ((void (*)(word, word, word, word, word, word, Rest))function->code)(word(addresses), a[1], a[2], a[3], a[4], a[5], rest);
  }
};

FOREVER std::deque<std::shared_ptr<Launch>> runnable;
FOREVER std::condition_variable arrival;
static size_t idle_runners;

static void serve() {
  for (std::unique_lock held(lock);;) {
    arrival.wait(held, [] { return !runnable.empty(); });
    auto launch = runnable.front();
    runnable.pop_front(), idle_runners--;
    held.unlock();
    launch->run();
    held.lock();
    launch->finished = true, idle_runners++;
    continue_streams();
  }
}

static bool progress(const std::shared_ptr<Launch> &launch) {
  if (launch->finished || !launch->function->code) return launch->function->module->pending--, true;
  if (!launch->started) {
    launch->started = true;
    runnable.push_back(launch);
    if (idle_runners < runnable.size()) idle_runners++, std::thread(serve).detach();
    arrival.notify_one();
  }
  return false;
}

// A cubin learns its device's number from its device environment.
static unsigned device_number(CUmodule module) {
  auto environment = module->globals.find("__omp_rtl_device_environment");
  return environment == module->globals.end() ? module->context->ordinal : ((uint32_t *)environment->second)[2];
}

static std::string_view parameters_in(void **extra) {
  const char *buffer = nullptr;
  size_t size = 0;
  for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2)
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = (const char *)extra[1];
    else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *(size_t *)extra[1];
    else require(false, "the unknown extra option %p", extra[0]);
  return {buffer, size};
}

static std::string describe_launch(const CUDA_KERNEL_NODE_PARAMS &kernel) {
  functions.check(kernel.func, "a launch");
  return kernel.func->name + " " + words(kernel.gridDimX, kernel.blockDimX, kernel.sharedMemBytes);
}

static CUresult check_launch(const CUDA_KERNEL_NODE_PARAMS &kernel) {
  CUfunction f = kernel.func;
  functions.check(f, "a launch");
  require(!kernel.kernelParams, "arguments by pointer are not modelled");
  size_t bytes = parameters_in(kernel.extra).size();
  require(f->parameter_bytes < 0 || bytes == size_t(f->parameter_bytes), "%s takes %d bytes of arguments, and got %zu",
          f->name.c_str(), f->parameter_bytes, bytes);
  uint64_t threads = uint64_t(kernel.blockDimX) * kernel.blockDimY * kernel.blockDimZ;
  bool is_impossible = int(kernel.gridDimX) < 1 || kernel.gridDimY - 1 >= 65535 || kernel.gridDimZ - 1 >= 65535 || threads < 1 ||
                       threads > MAX_THREADS || kernel.sharedMemBytes > f->shared_limit || bytes > MOST_PARAMETER_BYTES;
  return is_impossible ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

static CUresult enqueue_launch(CUfunction f, std::string_view parameters, CUstream stream) {
  CUmodule module = f->module;
  if (module->twin.handle && !module->has_launched) module->twin.become_device(device_number(module));
  module->has_launched = true, module->pending++;
  auto launch = std::make_shared<Launch>(Launch{f});
  parameters.copy((char *)launch->arguments, parameters.size());
  std::this_thread::sleep_for(std::chrono::microseconds(number_setting("STANDIN_LAUNCH_MICROSECONDS", 0)));
  enqueue(stream, [launch] { return progress(launch); });
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned teams_x, unsigned teams_y, unsigned teams_z, unsigned threads_x, unsigned threads_y,
                        unsigned threads_z, unsigned shared_bytes, CUstream stream, void **pointers, void **extra) {
  CUDA_KERNEL_NODE_PARAMS kernel = {f, teams_x, teams_y, teams_z, threads_x, threads_y, threads_z, shared_bytes, pointers, extra};
  ENTER_CONTEXT(describe_launch(kernel));
  streams.check(stream, __func__);
  TRY(check_launch(kernel));
  TRY(enqueue_launch(f, parameters_in(extra), stream));
  held.unlock();
  return number_setting("CUDA_LAUNCH_BLOCKING", 0) ? cuStreamSynchronize(stream) : CUDA_SUCCESS;
}
