#include "libomp.h"

libomp_functions libomp;

#define LIBOMP_NAME(result, name, parameters) #name " "
const char *libomp_names(void) { return LIBOMP_FUNCTIONS(LIBOMP_NAME); }

kmp_task *libomp_begin_scope(int32_t gtid) {
  kmp_task *scope = libomp.__kmpc_omp_task_alloc(NULL, gtid, KMP_TIED, sizeof *scope, 0, NULL);
  libomp.__kmpc_omp_task_begin_if0(NULL, gtid, scope);
  return scope;
}

void libomp_end_scope(int32_t gtid, kmp_task *scope) { libomp.__kmpc_omp_task_complete_if0(NULL, gtid, scope); }
