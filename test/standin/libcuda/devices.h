// The driver itself, its GPUs and their contexts.
#pragma once
#include "driver.h"

static size_t total_memory() { return number_setting("STANDIN_MEMORY", 8L << 30); }

static CUctx_st &gpu_at(CUdevice device) {
  require(device >= 0 && device < gpu_count, "there is no GPU %d", device);
  return gpus[device];
}

CUresult cuInit(unsigned flags) {
  std::unique_lock held(lock);
  require(flags == 0, "cuInit with flags");
  TRY(admit(__func__));
  if (driver_state != CUDA_ERROR_NOT_INITIALIZED) return driver_state;
  char *next = const_cast<char *>(setting("STANDIN_GPUS", "90"));
  for (int capability; gpu_count < MAX_GPUS && (capability = strtol(next, &next, 10)); gpu_count++)
    gpus[gpu_count] = {gpu_count, capability};
  if (gpu_count == 0) return CUDA_ERROR_NO_DEVICE;
  // As NVIDIA's does, the driver goes away before the exit handlers that were registered earlier run.
  atexit([] {
    std::unique_lock held(lock);
    driver_state = CUDA_ERROR_DEINITIALIZED;
  });
  return driver_state = CUDA_SUCCESS;
}

static CUresult describe(CUresult error, const char **name, const char **text) {
#define KNOWN(code, words)                                                                         \
  case code:                                                                                       \
    return *name = #code, *text = words, CUDA_SUCCESS
  switch (error) {
    KNOWN(CUDA_ERROR_INVALID_VALUE, "invalid argument");
    KNOWN(CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
    KNOWN(CUDA_ERROR_DEINITIALIZED, "driver shutting down");
    KNOWN(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected");
    KNOWN(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device");
    KNOWN(CUDA_ERROR_NOT_FOUND, "named symbol not found");
    KNOWN(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered");
    KNOWN(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "part or all of the requested memory range is already mapped");
    KNOWN(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "pointer does not correspond to a registered memory region");
    KNOWN(CUDA_ERROR_ASSERT, "device-side assert triggered");
    KNOWN(CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure");
    KNOWN(CUDA_ERROR_UNKNOWN, "unknown error");
  default:
    return *name = *text = nullptr, CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  const char *text;
  return describe(error, name, &text);
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  const char *name;
  return describe(error, &name, text);
}

CUresult cuDeviceGetCount(int *count) {
  ENTER_DRIVER();
  return *count = gpu_count, CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER_DRIVER();
  return *device = gpu_at(ordinal).ordinal, CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device) {
  ENTER_DRIVER();
  snprintf(name, room, "Stand-in GPU %d", gpu_at(device).ordinal);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *id, CUdevice device) {
  ENTER_DRIVER();
  memset(id, 0x11 * (gpu_at(device).ordinal + 1), sizeof *id);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  ENTER_DRIVER();
  gpu_at(device);
  return *bytes = total_memory(), CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER_DRIVER();
  std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, MAX_THREADS},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, UNITS},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu_at(device).capability / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu_at(device).capability % 10},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, number_setting("STANDIN_REACHES_HOST", 0)},
      {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, !number_setting("STANDIN_WSL", 0)},
  };
  require(values.count(attribute), "device attribute %d is not modelled", attribute);
  return *value = values[attribute], CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  std::unique_lock held(lock);
  TRY(driver_state);
  TRY(admit(__func__, words(device)));
  *context = &gpu_at(device);
  (*context)->retained = true;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER_DRIVER();
  require(!context || (context >= gpus && context < gpus + gpu_count && context->retained),
          "cuCtxSetCurrent: %p is not a retained context", (void *)context);
  return current = context, CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  ENTER_DRIVER();
  return *context = current, CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  ENTER_CONTEXT(words(int(limit), value));
  return CUDA_SUCCESS;
}
