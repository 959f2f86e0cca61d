#include "../../../host/libomp/libomp.h"
#include "../../../host/process/process.h"
#include "_cgo_export.h"

static double get_wtime(void) {
  if (!process_forked) process_enter(), ferryCatchUp();
  return libomp.omp_get_wtime();
}

uintptr_t clock_that_catches_up(void) { return (uintptr_t)get_wtime; }
