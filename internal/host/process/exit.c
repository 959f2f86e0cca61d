// How the process ends: by the program's exit, or by Ferry's failure.
#define _GNU_SOURCE
#include "exit.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../libomp/registration.h"
#include "process.h"

static _Atomic pthread_t exiting_thread;
static _Atomic bool failed;

// An exit must not cut another thread's report short, nor give the program a status of 0.
static void note_exit(void) {
  exiting_thread = pthread_self();
  while (failed && !process_forked) pause();
}

void process_watch_exit(void) { atexit(note_exit); }
bool process_other_is_exiting(void) { return exiting_thread && exiting_thread != pthread_self(); }

static uintptr_t exit_begin, exit_size;

__attribute__((constructor)) static void find_exit(void) {
  Dl_info info;
  const ElfW(Sym) *symbol;
  if (dladdr1(dlsym(RTLD_NEXT, "exit"), &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
    exit_begin = (uintptr_t)info.dli_saddr, exit_size = symbol->st_size;
}

// Exit never returns, so an address to return to in it is on a stack only while that thread is exiting.
// An unwinder would not get there: the code that runs a library's destructors has no tables for one.
static bool is_inside_exit(void) {
  enum { REACH = 256 << 10 };
  pthread_attr_t attributes;
  char *bottom, *here = __builtin_frame_address(0);
  size_t size;
  if (pthread_getattr_np(pthread_self(), &attributes)) return false;
  pthread_attr_getstack(&attributes, (void **)&bottom, &size);
  pthread_attr_destroy(&attributes);
  for (char *at = here; at >= bottom && at < bottom + size && at < here + REACH; at += sizeof(uintptr_t))
    if (*(uintptr_t *)at - exit_begin - 1 < exit_size) return true;
  return false;
}

// No handler can be sure to run before a library unregisters: it registers its own after Ferry has
// returned, and the loader's comes later still.
bool process_is_exiting(void) {
  if (!exiting_thread && is_inside_exit()) note_exit();
  return exiting_thread != 0;
}

bool process_claim_failure(void) { return !__atomic_exchange_n(&failed, true, __ATOMIC_SEQ_CST); }

// The thread that has crashed or hung may hold the stream's lock.
static void flush_stream(FILE *stream) {
  int turns = 100;
  while (ftrylockfile(stream) && --turns) usleep(1000);
  fflush_unlocked(stream);
  if (turns) funlockfile(stream);
}

void process_flush_standard(void) { flush_stream(stdout), flush_stream(stderr); }

void process_end(void) {
  libomp_remove_registration();
  _exit(1);
}

// A report that is under way gets time to finish, though it may need what has just been refused.
void limit_before_end(void) {
  if (!process_claim_failure()) sleep(1);
  process_flush_standard();
  libomp_remove_registration();
}

static void remove_registration(int status, void *unused) { libomp_remove_registration(); }

// Another thread may start libomp after its destructor has run. A handler that a destructor registers
// runs after all of them.
__attribute__((destructor)) static void tidy_last(void) { on_exit(remove_registration, NULL); }
