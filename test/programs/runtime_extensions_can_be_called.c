// The entry points of LLVM's runtime that programs and tools call by name, with no directive.
// test-stderr: dumped
#include <stdint.h>
#include <string.h>

#include "expect.h"

void __tgt_rtl_init(void), __tgt_rtl_deinit(void), __tgt_init_all_rtls(void), ompx_dump_mapping_tables(void);
int __tgt_print_device_info(int64_t);
void *llvm_omp_target_alloc_device(size_t, int);
void llvm_omp_target_free_device(void *, int);

// Only LLVM 22's runtime has these.
__attribute__((weak)) omp_interop_t __tgt_interop_get(void *, int32_t, int64_t, int32_t, void *, void *, void *);
__attribute__((weak)) int __tgt_interop_use60(void *, omp_interop_t, void *, void *), __tgt_interop_release(void *, omp_interop_t, void *, void *);
__attribute__((weak)) int ompx_interop_add_completion_callback(omp_interop_t, void (*)(omp_interop_t, void *), void *);

static void count_call(omp_interop_t object, void *calls) { ++*(int *)calls; }

static void interop_of_openmp_6(int device) {
  enum { TARGETSYNC = 1 };
  int calls = 0, code;
  omp_interop_t object = __tgt_interop_get(NULL, TARGETSYNC, device, 0, NULL, NULL, NULL);
  EXPECT(omp_get_interop_int(object, omp_ipr_device_num, &code) == device && code == omp_irc_success);
  EXPECT(!ompx_interop_add_completion_callback(object, count_call, &calls) && calls == 0);
  EXPECT(!__tgt_interop_use60(NULL, object, NULL, NULL) && calls == 1);
  EXPECT(strlen(omp_get_interop_rc_desc(object, omp_irc_out_of_range)) > 0);
  EXPECT(!__tgt_interop_release(NULL, object, NULL, NULL) && calls == 1);
}

int main(void) {
  __tgt_rtl_init();
  __tgt_init_all_rtls();
  int device = omp_get_default_device(), dumped = 0;
  EXPECT(__tgt_print_device_info(device));

  int *block = llvm_omp_target_alloc_device(sizeof *block, device);
#pragma omp target is_device_ptr(block)
  *block = 7;
  EXPECT(!omp_target_memcpy(&dumped, block, sizeof dumped, 0, 0, omp_get_initial_device(), device) && dumped == 7);
  llvm_omp_target_free_device(block, device);

#pragma omp target data map(to : dumped)
  ompx_dump_mapping_tables();

  if (__clang_major__ >= 22) interop_of_openmp_6(device);
  __tgt_rtl_deinit();
  return passed();
}
