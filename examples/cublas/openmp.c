// Computes y = (2x + y) / 2 with cuBLAS between two OpenMP kernels, on the stream of an interop object.
#include <cublas_v2.h>
#include <omp.h>
#include <stdio.h>

enum { N = 1 << 20 };
static double xs[N], ys[N];

int main(void) {
  const double two = 2;
  double *x = xs, *y = ys;
  cublasHandle_t blas;
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  void *stream = omp_get_interop_ptr(object, omp_ipr_targetsync, NULL);
  if (cublasCreate(&blas) || cublasSetStream(blas, stream)) return puts("cuBLAS did not start"), 1;

#pragma omp target data map(alloc : x[0 : N]) map(from : y[0 : N])
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) x[i] = i, y[i] = 4;

#pragma omp target data use_device_ptr(x, y)
    if (cublasDaxpy(blas, N, &two, x, 1, y, 1)) puts("cuBLAS failed");
#pragma omp interop use(object) // waits for that stream alone

#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) y[i] /= 2;
  }
  cublasDestroy(blas);
#pragma omp interop destroy(object)

  int wrong = 0;
  for (int i = 0; i < N; i++) wrong += y[i] != i + 2;
  puts(wrong ? "wrong" : "ok");
  return wrong != 0;
}
