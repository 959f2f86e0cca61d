// The requests of a channel. Each returns why it failed, or null.
#include "worker.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../../../host/libomp/libomp.h"

void __cxa_finalize(void *library);

static void bind_libomp(void *library) {
  if (libomp.omp_get_level || !dlsym(library, "__kmpc_global_thread_num")) return;
#define BIND(result, name, parameters) libomp.name = dlsym(library, #name);
  LIBOMP_FUNCTIONS(BIND)
  Dl_info runtime;
  dladdr(libomp.omp_get_level, &runtime);
  dlopen(runtime.dli_fname, RTLD_NOW | RTLD_NODELETE);
  // libomp leaves this file behind unless its process ends by exit.
  char name[64];
  libomp.__kmpc_global_thread_num(NULL);
  snprintf(name, sizeof name, "/__KMP_REGISTERED_LIB_%d_%d", getpid(), getuid());
  shm_unlink(name);
}

static const char *open_library(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_GLOBAL) ? NULL : dlerror(); }

typedef struct {
  void *library;
  int file;
  char path[48];
} loaded_image;

static const char *load_image(worker_channel *channel) {
  const Elf64_Ehdr *header = (void *)channel->address;
  loaded_image *image = malloc(sizeof *image);
  if (!image || (image->file = memfd_create("ferry-image", 0)) < 0 ||
      write(image->file, header, channel->size) != (ssize_t)channel->size)
    return strerror(errno);
  snprintf(image->path, sizeof image->path, "/proc/%s/fd/%d", control->process, image->file); // a debugger opens it too
  struct link_map *map;
  if (!(image->library = dlopen(image->path, RTLD_NOW)) || dlinfo(image->library, RTLD_DI_LINKMAP, &map)) return dlerror();
  bind_libomp(image->library);
  const Elf64_Phdr *segment = (void *)(channel->address + header->e_phoff);
  for (int i = 0; i < header->e_phnum; i++, segment++) {
    uintptr_t begin = map->l_addr + segment->p_vaddr;
    if (segment->p_type == PT_LOAD && segment->p_memsz && !share_range(begin, begin + segment->p_memsz, segment->p_flags & PF_X))
      return "its data cannot be shared with the program";
  }
  channel->address = (uintptr_t)image, channel->size = map->l_addr;
  return NULL;
}

// The loader knows a library by its path, so the descriptor of one that it keeps is never used again.
static void unload_image(loaded_image *image) {
  dlclose(image->library);
  if (!dlopen(image->path, RTLD_LAZY | RTLD_NOLOAD)) close(image->file);
  free(image);
}

static bool is_traced(void) {
  FILE *status = fopen("/proc/self/status", "r");
  if (!status) give_up("/proc/self/status");
  int tracer = 0;
  for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, "TracerPid: %d", &tracer);
  fclose(status);
  return tracer != 0;
}

// Many systems let a debugger attach only to its own children, unless a process consents.
static void await_debugger(void) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  while (!is_traced()) usleep(20000);
}

static const char *perform(worker_channel *channel) {
  switch (channel->request) {
  case OPEN_LIBRARY:
    return open_library(channel->text);
  case FIND_ROUTINE:
    channel->address = (uintptr_t)dlsym(RTLD_DEFAULT, channel->text);
    break;
  case LOAD_IMAGE:
    return load_image(channel);
  case FINISH_IMAGE:
    __cxa_finalize((void *)channel->address);
    break;
  case UNLOAD_IMAGE:
    unload_image((loaded_image *)channel->address);
    break;
  case AWAIT_DEBUGGER:
    await_debugger();
    break;
  case OPEN_CHANNEL:
    start_thread(serve, (void *)channel->address);
    break;
  case RUN_KERNEL:
    cpu_run_here(&channel->call);
    break;
  }
  return NULL;
}

void *serve(void *argument) {
  for (worker_channel *channel = argument;; sem_post(&channel->finished)) {
    if (!channel_take(&channel->wanted, CHANNEL_TURNS, 1))
      while (sem_wait(&channel->wanted)) {
      }
    if (channel->request == RUN_KERNEL) cpu_adopt_defaults(&channel->call); // a runner may start it in its own way
    const char *failure = control->runner ? ((request_runner *)control->runner)(channel, perform) : perform(channel);
    if ((channel->failed = failure != NULL)) snprintf(channel->text, sizeof channel->text, "%s", failure);
    if (__fpending(stdout)) fflush(stdout);
    channel->printed = output_is_waiting();
  }
}
