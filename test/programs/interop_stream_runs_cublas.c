// cuBLAS works on mapped data, in the stream and context of an interop object, between two kernels.
// test-devices: cuda (needs the cuBLAS of a CUDA toolkit)
// test-flags: -fopenmp-version=51
#include <dlfcn.h>

#include "expect.h"

enum { N = 1 << 22 };

int main(void) {
  void *cublas = dlopen("libcublas.so", RTLD_NOW), *driver = dlopen("libcuda.so.1", RTLD_NOW), *handle, *context;
  if (!cublas) cublas = dlopen("/usr/local/cuda/lib64/libcublas.so", RTLD_NOW);
  EXPECT(cublas && driver);
  int (*create)(void **) = dlsym(cublas, "cublasCreate_v2"), (*set_stream)(void *, void *) = dlsym(cublas, "cublasSetStream_v2");
  int (*axpy)(void *, int, const double *, const double *, int, double *, int) = dlsym(cublas, "cublasDaxpy_v2");
  int (*current_context)(void **) = dlsym(driver, "cuCtxGetCurrent");

  double *x = malloc(N * sizeof *x), *y = malloc(N * sizeof *y), three = 3, sum = 0;
  omp_interop_t object = omp_interop_none;
#pragma omp target data map(alloc : x[0 : N], y[0 : N])
  {
#pragma omp target teams distribute parallel for nowait depend(out : x)
    for (int i = 0; i < N; i++) x[i] = 2, y[i] = 1;
#pragma omp interop init(targetsync : object) depend(inout : x)
    EXPECT(omp_get_interop_int(object, omp_ipr_fr_id, NULL) == omp_ifr_cuda);
    EXPECT(!create(&handle) && !set_stream(handle, omp_get_interop_ptr(object, omp_ipr_targetsync, NULL)));
    EXPECT(!current_context(&context) && context == omp_get_interop_ptr(object, omp_ipr_device_context, NULL));
#pragma omp target data use_device_ptr(x, y)
    for (int round = 0; round < 100; round++) EXPECT(!axpy(handle, N, &three, x, 1, y, 1));
#pragma omp interop destroy(object)
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++) sum += y[i];
  }
  EXPECT(sum == 601.0 * N);
  return passed();
}
