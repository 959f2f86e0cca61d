// As much of cuBLAS as the examples call, for the stand-in driver, whose memory a host function can reach.
#pragma once
#include "driver.h"

typedef struct {
  CUstream stream;
  int count;
  double factor, *y;
  const double *x;
} *cublasHandle_t;

static int cublasCreate(cublasHandle_t *handle) { return !(*handle = calloc(1, sizeof **handle)); }
static int cublasDestroy(cublasHandle_t handle) { return free(handle), 0; }
static int cublasSetStream(cublasHandle_t handle, CUstream stream) { return handle->stream = stream, !stream; }

static void run_axpy(void *handle) {
  cublasHandle_t call = handle;
  for (int i = 0; i < call->count; i++) call->y[i] += call->factor * call->x[i];
}

static int cublasDaxpy(cublasHandle_t call, int count, const double *factor, const double *x, int x_step, double *y, int y_step) {
  call->count = count, call->factor = *factor, call->x = x, call->y = y;
  DRIVER(cuLaunchHostFunc, call->stream, run_axpy, call);
  return x_step != 1 || y_step != 1;
}
