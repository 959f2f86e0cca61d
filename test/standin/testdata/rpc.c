// Has a client of LLVM's RPC. Debian has no C library for GPUs, so it is a stand-in with the real one's symbols.
#include <omp.h>
#include <stdio.h>

#ifdef __NVPTX__
#pragma omp begin declare target device_type(nohost)
__attribute__((visibility("protected"), used)) struct {
  unsigned ports;
  volatile unsigned *inbox;
} CLIENT;
#ifdef THROUGH_POINTER
__attribute__((visibility("protected"), used)) void *__llvm_libc_rpc_client = &CLIENT;
#endif
#pragma omp end declare target
#endif

int main(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  {
#if defined __NVPTX__ && !defined UNUSED
    while (!*CLIENT.inbox) {
    }
#endif
    on_host = omp_is_initial_device();
  }
  if (!on_host) puts("ok");
}
