// Asks the host for a service in the ways that GPU libraries do, and waits for the answer. The
// first kernel could ask too but does not, and must run. Debian has no C library for GPUs, so the
// clients here are stand-ins with the real ones' symbols and first fields.
#include "check.h"

#pragma omp begin declare target device_type(nohost)
__attribute__((visibility("protected"))) struct client {
  unsigned ports;
  volatile unsigned *inbox, *outbox, *headers, *packets;
}
#ifdef RPC
__llvm_rpc_client, *const the_client = &__llvm_rpc_client;
#else
client, *const the_client = &client;
#endif
#ifdef RPC_THROUGH_POINTER
__attribute__((visibility("protected"))) void *__llvm_libc_rpc_client = &client;
#endif
#pragma omp end declare target

#pragma omp declare target
static void ask_the_host(void) {
#if defined __AMDGPU__ && defined HOSTCALL
  volatile unsigned *inbox = ((unsigned *const __attribute__((address_space(4))) *)__builtin_amdgcn_implicitarg_ptr())[10];
#elif defined __AMDGPU__
  volatile unsigned *inbox = the_client->inbox;
#else
  volatile unsigned *inbox = NULL;
#endif
  while (!*inbox) {
  }
}
#pragma omp end declare target

int main(void) {
  for (volatile int asks = 0; asks < 2; asks++) {
    int on_device = 0;
#pragma omp target map(from : on_device)
    {
      on_device = !omp_is_initial_device();
      if (asks)
        ask_the_host();
    }
    CHECK(on_device);
    puts("ran");
    fflush(stdout);
  }
}
