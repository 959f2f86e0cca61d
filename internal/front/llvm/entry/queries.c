// Entry points that need no call into Go, or must not make one in a forked child.
#include <stddef.h>

#include "../../../host/process/process.h"
#include "_cgo_export.h"

void ferry___tgt_register_lib(void *descriptor) {
  if (!process_forked) ferryRegister(process_enter(), (uintptr_t)descriptor);
}

void ferry___tgt_unregister_lib(void *descriptor) {
  if (!process_forked) ferryUnregister(process_enter(), (uintptr_t)descriptor);
}

// The runtime starts when it is loaded, and lasts as long as the process.
void ferry___tgt_rtl_init(void) {}
void ferry___tgt_rtl_deinit(void) {}

// libomp calls this at each task barrier, for interop objects that outlive their construct's use.
// Ferry finishes foreign work at `use` and `destroy`, so none is left.
void ferry___tgt_target_sync(void) {}

// A GPU's calls to the host are refused by name, so no callback would ever run.
void ferry___tgt_register_rpc_callback(void *callback) {}

int ferry___tgt_get_num_devices(void) {
  static _Atomic int count = -1;
  if (count < 0) process_enter(), count = ferryCountDevices();
  return count;
}

int ferry_omp_get_num_devices(void) { return ferry___tgt_get_num_devices(); }
int ferry_omp_get_initial_device(void) { return ferry___tgt_get_num_devices(); }
int ferry_omp_get_device_num(void) { return ferry___tgt_get_num_devices(); }

// Outside a kernel there is no dynamic shared memory.
void *ferry_llvm_omp_target_dynamic_shared_alloc(void) { return NULL; }
