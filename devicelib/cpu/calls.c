// Clang 23 has device code look up an object's virtual table, which is the host's if the object was mapped.
// LLVM supplies this function only for GPUs.
#include <stdint.h>

typedef struct {
  void *host, *device;
} IndirectCall;

// The start of the DeviceEnvironment of gpu/host.h.
__attribute__((visibility("protected"))) struct {
  uint64_t unused[3];
  const IndirectCall *indirect_calls; // by host address
  uint64_t indirect_call_count;
} __ferry_device_environment;

#include "../gpu/lookup.h"
