// What a program and its worker share: one sparse file in memory. The worker maps it at the device's
// base address; the program maps it elsewhere, so a device address means nothing there.
#pragma once
#include <sched.h>
#include <semaphore.h>
#include <stdint.h>
#include <time.h>

#include "../cpu/kernel.h"

// The zones of a device's addresses, as offsets from its base. They are offsets in the file too.
#define SCRATCH_OFFSET (1ull << 19) // for the checker
#define ZONE_CHANNELS (1ull << 20)
#define ZONE_SHARED (1ull << 30) // at the same address in both processes
#define ZONE_GLOBAL (1ull << 38)
#define ZONE_WORKER (3ull << 39) // the worker's own memory; only its images' data is in the file
#define DEVICE_SPAN (1ull << 41)  // the shadow of those zones follows them

enum { WORKER_FILE = 3, FAULT_FRAMES = 16 };

typedef enum { OPEN_CHANNEL, OPEN_LIBRARY, FIND_ROUTINE, LOAD_IMAGE, FINISH_IMAGE, UNLOAD_IMAGE, RUN_KERNEL, AWAIT_DEBUGGER } worker_request;

// A channel carries one request at a time to a thread of the worker.
typedef struct {
  sem_t wanted, finished;
  worker_request request;
  uintptr_t address, size; // the request's subject; LOAD_IMAGE answers with a handle and a load bias
  int32_t failed;
  int32_t printed; // the worker's output was waiting in its pipes when it answered
  _Alignas(8) char text[4096]; // a library's path, a routine's name, a runner's context, or why the request failed
  cpu_call call;
} worker_channel;

// The last words of a worker.
typedef struct {
  int32_t signal, code;
  uint64_t processor_error;
  uintptr_t address, stack_pointer, stack_top;
  uintptr_t frames[FAULT_FRAMES]; // the instruction, and then return addresses
} worker_fault;

// The start of the file.
typedef struct {
  uintptr_t base, stack_bytes;
  uintptr_t runner; // if set, a routine that takes each request, and the function that performs it
  int32_t number, devices;
  char process[16];  // the worker's name in /proc
  char refusal[256]; // what the system denied it, if that is why it ended
  worker_fault fault;
  worker_channel main;
} worker_control;

// channel_take spins first: a short kernel ends sooner than a sleeping thread wakes. It returns 0 if
// about that many milliseconds pass.
static inline int channel_take(sem_t *semaphore, int turns, int milliseconds) {
  for (; turns > 0; turns--, sched_yield())
    if (!sem_trywait(semaphore)) return 1;
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  long nanoseconds = limit.tv_nsec + milliseconds * 1000000l;
  limit = (struct timespec){limit.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
  return !sem_timedwait(semaphore, &limit);
}

enum { CHANNEL_TURNS = 64 };
