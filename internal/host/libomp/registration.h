// Libomp marks a process with a file in /dev/shm, which it creates, sizes and fills in three steps, and
// removes in its destructor. It dies of SIGBUS if it finds the file of its process id there and empty.
#pragma once
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  char path[64];
} libomp_registration;

static inline libomp_registration libomp_own_registration(void) {
  libomp_registration own;
  snprintf(own.path, sizeof own.path, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", (int)getpid(), (int)getuid());
  return own;
}

// For a process that ends without libomp's destructor.
static inline void libomp_remove_registration(void) { unlink(libomp_own_registration().path); }

// For a new process, whose id an earlier one may have had. Libomp copes with a file that is filled.
static inline void libomp_remove_empty_registration(void) {
  struct stat file;
  if (!stat(libomp_own_registration().path, &file) && file.st_size == 0) libomp_remove_registration();
}
