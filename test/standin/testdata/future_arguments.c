// Launches as a compiler with a later version of the kernel arguments would.
#include <stdint.h>

int __tgt_target_kernel(void *site, int64_t device, int32_t teams, int32_t threads, void *region, void *arguments);

int main(void) {
#pragma omp target
  {}
  uint32_t arguments[64] = {77};
  return __tgt_target_kernel(0, -1, 1, 1, arguments, arguments);
}
