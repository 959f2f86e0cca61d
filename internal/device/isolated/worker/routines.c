// The device's answers to OpenMP's queries. The worker's symbols come before libomp's.
#include "worker.h"

int omp_get_device_num(void) { return control->number; }
int omp_get_num_devices(void) { return control->devices; }
int omp_get_initial_device(void) { return control->devices; }
int omp_is_initial_device(void) { return 0; }
int omp_get_max_teams(void) { return cpu_max_teams(0); }
int omp_get_teams_thread_limit(void) { return cpu_teams_thread_limit(0); }

void __kmpc_push_num_teams(void *site, int32_t gtid, int32_t teams, int32_t limit) { cpu_push_with_defaults(site, gtid, teams, limit); }

// An image may need a library that offloads. It must not start a runtime in here.
void __tgt_register_lib(void *descriptor) {}
void __tgt_unregister_lib(void *descriptor) {}
void __tgt_rtl_init(void) {}
void __tgt_rtl_deinit(void) {}
void __tgt_target_sync(void) {}
int __tgt_get_num_devices(void) { return control->devices; }
