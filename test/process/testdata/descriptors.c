// Closes every descriptor above 2 around its constructs, as a daemon does. With LIBRARY, it is a plug-in.
// Arguments: the steps to take, a letter each, and the plug-in's path.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef LIBRARY
int plug_in_ran_on_host(void) {
  int on_host = 1;
#pragma omp target map(on_host)
  on_host = omp_is_initial_device();
  return on_host;
}
#else
static void expect(int condition, const char *what) {
  if (!condition) printf("expected: %s\n", what), exit(3);
}

// This is enough to have Go collect its garbage, a profile grow its log, and a device take memory back.
static void offload(void) {
  enum { PIECES = 3000, LARGE = 80 << 20 };
  static int pieces[PIECES][8];
  int on_host = 1;
  for (int i = 0; i < PIECES; i++) {
#pragma omp target enter data map(to : pieces[i][0 : 4])
  }
#pragma omp target map(on_host)
  on_host = omp_is_initial_device(), printf("kernel\n");
  for (int i = 0; i < PIECES; i++) {
#pragma omp target exit data map(delete : pieces[i][0 : 4])
  }
  omp_target_free(omp_target_alloc(LARGE, 0), 0);
  expect(!on_host, "the region ran on a device");
  printf("host\n");
}

// Ferry must not read, write, resize or close what takes the place of its descriptors.
enum { LAST = 63 };
static enum { NOTHING, FILES, PIPES } reused;

static void reuse(int kind) {
  int pair[2];
  reused = kind;
  if (kind == FILES) pair[0] = memfd_create("own", 0), pwrite(pair[0], "mine", 4, 0);
  if (kind == PIPES) pipe2(pair, O_NONBLOCK), dup2(pair[1], LAST + 1);
  for (int number = 3; number <= LAST; number++) dup2(pair[0], number);
}

static void expect_untouched(void) {
  struct stat status;
  char text[5] = "";
  for (int number = 3; reused && number <= LAST; number++) {
    expect(!fstat(number, &status), "the program's descriptor is open");
    expect(reused != FILES || status.st_size == 4 && !lseek(number, 0, SEEK_CUR), "its size and position are kept");
    expect(reused != FILES || pread(number, text, 4, 0) == 4 && text[0] == 'm', "its bytes are kept");
  }
}

int main(int count, char **arguments) {
  void *plug_in = NULL;
  int *volatile missing = NULL;
  for (const char *step = arguments[1]; *step; step++, expect_untouched()) switch (*step) {
    case 'c':
      closefrom(3), reused = NOTHING;
      usleep(20000);
      break;
    case 'f':
      reuse(FILES);
      break;
    case 'p':
      reuse(PIPES);
      break;
    case 'o':
      offload();
      break;
    case 'l':
      expect((plug_in = dlopen(arguments[2], RTLD_NOW)) != NULL, "the plug-in loads");
      expect(!((int (*)(void))dlsym(plug_in, "plug_in_ran_on_host"))(), "its region ran on a device");
      break;
    case 'u':
      dlclose(plug_in);
      break;
    case 'x':
#pragma omp target firstprivate(missing)
      printf("last words\n"), *missing = 1;
    }
  puts("ok");
}
#endif
