// A CUDA kernel for clang's -foffload-via-llvm, which launches it through the offload runtime.
#include <stdio.h>

extern "C" void *llvm_omp_target_alloc_shared(size_t, int);

// Its parameters take 14 bytes, which clang pads to 16.
extern "C" __global__ void add(int *sum, int left, short right) { *sum = left + right; }

int main() {
  add<<<3, 32, 256>>>((int *)llvm_omp_target_alloc_shared(sizeof(int), 0), 40, 2);
  puts("ok");
}
