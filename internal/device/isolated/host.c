#define _GNU_SOURCE
#include "host.h"

#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void isolated_prepare(worker_channel *channel) {
  sem_init(&channel->wanted, true, 0);
  sem_init(&channel->finished, true, 0);
}

// The lock keeps a thread from going on while another still holds its kernel's output.
static pthread_mutex_t forwarding = PTHREAD_MUTEX_INITIALIZER;

worker_state isolated_step(worker_channel *channel, bool send) {
  if (send) {
    channel->call.default_threads = cpu_share();
    sem_post(&channel->wanted);
  }
  if (!channel_take(&channel->finished, send ? CHANNEL_TURNS : 0, 5)) return WORKER_BUSY;
  if (channel->printed) return WORKER_PRINTED;
  pthread_mutex_lock(&forwarding);
  pthread_mutex_unlock(&forwarding);
  return WORKER_ANSWERED;
}

// The worker's output goes through the program's own streams, so it keeps its place in them and
// follows them when they are redirected.
bool isolated_forward(int pipe, int stream) {
  FILE *to = stream == STDOUT_FILENO ? stdout : stderr;
  char bytes[4096];
  ssize_t count;
  bool wrote = false;
  pthread_mutex_lock(&forwarding);
  for (; (count = read(pipe, bytes, sizeof bytes)) > 0; wrote = true) fwrite(bytes, 1, count, to);
  if (wrote) fflush(to);
  pthread_mutex_unlock(&forwarding);
  return count != 0;
}

// These use dl_iterate_phdr, which does not wait for another thread's dlopen.
typedef struct {
  const char *name, *path;
} search;

static int match_name(struct dl_phdr_info *object, size_t size, void *argument) {
  search *s = argument;
  if (!strcmp(basename(object->dlpi_name), s->name)) s->path = object->dlpi_name;
  return s->path != NULL;
}

const char *isolated_library(const char *name) {
  search s = {name};
  dl_iterate_phdr(match_name, &s);
  return s.path;
}

static int match_self(struct dl_phdr_info *object, size_t size, void *argument) {
  for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
    if (segment->p_type == PT_LOAD && (uintptr_t)match_self - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
      ((search *)argument)->path = object->dlpi_name;
      return true;
    }
  return false;
}

const char *isolated_own_path(void) {
  search s = {0};
  dl_iterate_phdr(match_self, &s);
  return s.path;
}
