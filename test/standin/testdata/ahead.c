// Steps a kernel after doing what argument 1 names, and says whether the host ever got ahead of it. The
// stand-in's kernels run on the host, so they can count themselves there without Ferry's knowledge.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

void *llvm_omp_target_alloc_host(size_t, int);
void *llvm_omp_target_alloc_shared(size_t, int);

#ifdef USES_DRIVER
const char *driver = "libcuda.so.1";
#endif

static volatile long ran;
static long issued, cell;

static void step(void) {
  uintptr_t counter = (uintptr_t)&ran;
  issued++;
#pragma omp target map(tofrom : cell)
  {
#ifdef PRINTS
    if (cell < 0) printf("never\n");
#endif
    cell += !omp_is_initial_device(), ++*(long *)counter;
  }
}

static void step_and_tell(const char *when, int reads_clock) {
  int was_ahead = 0;
  for (int i = 0; i < 200; i++) {
    step();
    if (reads_clock) omp_get_wtime();
    was_ahead |= ran < issued;
  }
  printf("%s: %s\n", when, was_ahead ? "ahead" : "in step");
}

int main(int argc, char **argv) {
  const char *what = argv[1];
  long *pointer = &cell;
#pragma omp target enter data map(to : cell)
  step_and_tell("before", 0);
  if (!strcmp(what, "device memory")) omp_target_alloc(8, 0);
  if (!strcmp(what, "freed memory")) omp_target_free(omp_target_alloc(8, 0), 0);
  if (!strcmp(what, "pinned memory")) llvm_omp_target_alloc_host(8, 0);
  if (!strcmp(what, "managed memory")) llvm_omp_target_alloc_shared(8, 0);
  if (!strcmp(what, "mapped pointer")) omp_get_mapped_ptr(&cell, 0);
  if (!strcmp(what, "presence")) omp_target_is_present(&cell, 0);
  if (!strcmp(what, "use_device_ptr")) {
#pragma omp target data use_device_ptr(pointer)
    pointer = 0;
  }
  step_and_tell("after", !strcmp(what, "clock"));
#pragma omp target update from(cell)
  printf("%ld steps\n", cell);
}
