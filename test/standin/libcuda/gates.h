// A stream's waits for memory, which a driver older than version 525 lacks.
#pragma once
#include "allocations.h"
#include "streams.h"

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  ENTER_CONTEXT();
  streams.check(stream, __func__);
  require(flags == CU_STREAM_WAIT_VALUE_GEQ, "only a wait for a value or a later one is modelled");
  device_side(address, sizeof value, __func__);
  enqueue(stream, [=] { return int32_t(__atomic_load_n((cuuint32_t *)address, __ATOMIC_ACQUIRE) - value) >= 0; });
  return CUDA_SUCCESS;
}
