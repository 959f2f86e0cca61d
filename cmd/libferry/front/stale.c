// A front is loaded before the program first uses libomp, which the core may not be.
#include <errno.h>
#include <pthread.h>

#include "../../../internal/host/libomp/registration.h"

static void clear_the_way(void) {
  int error = errno;
  libomp_remove_empty_registration();
  errno = error;
}

__attribute__((constructor)) static void on_load(void) {
  clear_the_way();
  pthread_atfork(NULL, NULL, clear_the_way);
}
