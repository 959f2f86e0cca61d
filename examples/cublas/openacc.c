// Computes y = (2x + y) / 2 with cuBLAS between two kernels, all on one OpenACC queue.
#include <cublas_v2.h>
#include <openacc.h>
#include <stdio.h>

enum { N = 1 << 20, QUEUE = 1 };
static double x[N], y[N];

int main(void) {
  const double two = 2;
  cublasHandle_t blas;
  acc_set_device_num(0, acc_device_nvidia);
  if (cublasCreate(&blas) || cublasSetStream(blas, acc_get_cuda_stream(QUEUE))) return puts("cuBLAS did not start"), 1;

#pragma acc data create(x) copyout(y)
  {
#pragma acc parallel loop async(QUEUE)
    for (int i = 0; i < N; i++) x[i] = i, y[i] = 4;

#pragma acc host_data use_device(x, y)
    if (cublasDaxpy(blas, N, &two, x, 1, y, 1)) puts("cuBLAS failed");

#pragma acc parallel loop async(QUEUE)
    for (int i = 0; i < N; i++) y[i] /= 2;

#pragma acc wait(QUEUE)
  }
  cublasDestroy(blas);

  int wrong = 0;
  for (int i = 0; i < N; i++) wrong += y[i] != i + 2;
  puts(wrong ? "wrong" : "ok");
  return wrong != 0;
}
