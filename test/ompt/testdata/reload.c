// A program with no offload code of its own loads a library twice, and connects a client of its own
// through ompt_libomptarget_connect.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp-tools.h>
#include <stdio.h>

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data) {
  return puts(lookup("ompt_callback_device_load") ? "client: sees the tool" : "client: sees nothing");
}

static void finalize(ompt_data_t *data) { puts("client: end"); }

int main(int argc, char **argv) {
  int ran = 0;
  for (int round = 0; round < 2; round++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    static ompt_start_tool_result_t client = {initialize, finalize};
    if (round == 0) ((void (*)(void *))dlsym(library, "ompt_libomptarget_connect"))(&client);
    ran += ((int (*)(void))dlsym(library, "on_device"))();
    dlclose(library);
  }
  puts(ran == 2 ? "ok" : "wrong");
}
