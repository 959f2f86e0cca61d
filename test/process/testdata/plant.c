// As LD_AUDIT, this runs before all else in a process. It leaves an empty registration for the program
// and for its worker, as an earlier process with that id could have.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

unsigned la_version(unsigned version) { return version; }

__attribute__((constructor)) static void plant(int count, char **arguments) {
  if (count != 2 || (strcmp(arguments[1], "return") && strcmp(arguments[1], "detached"))) return;
  char path[64];
  snprintf(path, sizeof path, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", getpid(), getuid());
  if (!close(open(path, O_CREAT | O_TRUNC | O_WRONLY, 0600))) fputs("planted\n", stderr);
}
