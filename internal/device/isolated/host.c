#define _GNU_SOURCE
#include "host.h"

#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void isolated_prepare(worker_channel *channel) {
  sem_init(&channel->wanted, true, 0);
  sem_init(&channel->finished, true, 0);
}

// The worker's output goes through the program's own streams, so it keeps its place in them and
// follows them when they are redirected. This returns false when the worker has closed its end.
static bool forward(struct pollfd *from, FILE *to) {
  if (!from->revents) return true;
  char bytes[4096];
  ssize_t count;
  while ((count = read(from->fd, bytes, sizeof bytes)) > 0) fwrite(bytes, 1, count, to);
  fflush(to);
  return count != 0 && !(from->revents & POLLNVAL);
}

worker_state isolated_step(worker_channel *channel, bool send, int output, int errors) {
  if (send) {
    channel->call.default_threads = cpu_share();
    sem_post(&channel->wanted);
  }
  bool answered = channel_take(&channel->finished, send ? CHANNEL_TURNS : 0, 5);
  // The lock keeps a thread from going on while another still holds its kernel's output.
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  struct pollfd pipes[] = {{output, POLLIN}, {errors, POLLIN}};
  pthread_mutex_lock(&lock);
  bool alive = !poll(pipes, 2, 0) || forward(&pipes[0], stdout) + forward(&pipes[1], stderr) == 2;
  pthread_mutex_unlock(&lock);
  return answered ? WORKER_ANSWERED : alive ? WORKER_BUSY : WORKER_GONE;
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
