#include "tool.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../../host/libomp/libomp.h"
#include "../../../host/process/process.h"
#include "_cgo_export.h"

typedef void *(*lookup_function)(const char *);

// ompt_start_tool_result_t
typedef struct {
  int (*initialize)(lookup_function, int initial_device, void *data);
  void (*finalize)(void *data);
  uint64_t data;
} client;

typedef struct guest {
  struct guest *next;
  void (*finalize)(void *data);
} guest;

static _Atomic lookup_function libomp_lookup; // null before and after the tool's life
static guest *_Atomic guests;
static double wtime_at_zero;

uint64_t tool_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static int initialize(lookup_function lookup, int initial_device, void *data) {
  libomp.omp_get_wtime(); // the first call is slow
  wtime_at_zero = libomp.omp_get_wtime();
  wtime_at_zero -= tool_clock() * 1e-9;
  libomp_lookup = lookup;
  return 1;
}

// libomp unloads the tool after this.
static void finalize(void *data) {
  libomp_lookup = NULL;
  for (guest *g = guests; g; g = g->next) g->finalize(NULL);
}

bool tool_connect(void) {
  static client self = {initialize, finalize};
  libomp.ompt_libomp_connect(&self);
  return libomp_lookup;
}

uintptr_t tool_find(const char *name) {
  lookup_function lookup = libomp_lookup;
  return lookup ? (uintptr_t)lookup(name) : 0;
}

void tool_admit(uintptr_t result) {
  client *other = (client *)result;
  lookup_function lookup = libomp_lookup;
  if (!lookup || !other) return;
  guest *g = other->finalize ? malloc(sizeof *g) : NULL;
  if (g) g->finalize = other->finalize, g->next = atomic_exchange(&guests, g);
  if (other->initialize) other->initialize(lookup, 0, NULL);
}

void tool_join_libomp(void) { libomp.__kmpc_global_thread_num(NULL); }

uintptr_t tool_call(uintptr_t function, tool_arguments arguments) {
  typedef uintptr_t word;
  const word *a = arguments.words;
  if (!function || !libomp_lookup) return 0;
  return ((word(*)(word, word, word, word, word, word, word, word, word, word, word))function)(
      a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
}

// The tracing interface (OpenMP 5.1, section 4.6.2). A cursor is the address of a record.

enum { SET_NEVER = 1, RECORD_OMPT = 1, RECORD_INVALID = 3 };

// A tool calls from any thread, and from its exit handlers in a forked child too.
#define IN_GO(function, device, ...) \
  (!device || process_forked ? 0 : (process_enter(), function(device->number, ##__VA_ARGS__)))

static int get_device_num_procs(tool_device *device) { return device ? device->processors : 0; }
static uint64_t get_device_time(tool_device *device) { return tool_clock(); }
static double translate_time(tool_device *device, uint64_t time) { return wtime_at_zero + time * 1e-9; }
static int set_trace_ompt(tool_device *device, unsigned enable, unsigned type) { return IN_GO(ferryTraceChoose, device, enable != 0, type); }
static int set_trace_native(tool_device *device, int enable, int flags) { return SET_NEVER; }
static int start_trace(tool_device *device, uintptr_t request, uintptr_t complete) { return IN_GO(ferryTraceStart, device, request, complete); }
static int pause_trace(tool_device *device, int pause) { return IN_GO(ferryTracePause, device, pause != 0); }
static int flush_trace(tool_device *device) { return IN_GO(ferryTraceFlush, device); }
static int stop_trace(tool_device *device) { return IN_GO(ferryTraceStop, device); }

static int advance_buffer_cursor(tool_device *device, char *buffer, size_t size, uint64_t current, uint64_t *next) {
  if (!current || current + 2 * TOOL_RECORD_BYTES > (uint64_t)buffer + size) return 0;
  *next = current + TOOL_RECORD_BYTES;
  return 1;
}

static int get_record_type(void *buffer, uint64_t current) { return current ? RECORD_OMPT : RECORD_INVALID; }
static void *get_record_ompt(void *buffer, uint64_t current) { return (void *)current; }
static void *get_record_native(void *buffer, uint64_t current, uint64_t *host_op_id) { return NULL; }
static void *get_record_abstract(void *native_record) { return NULL; }

static void *lookup(const char *name) {
#define OFFER(function) if (!strcmp(name, "ompt_" #function)) return function;
  OFFER(get_device_num_procs) OFFER(get_device_time) OFFER(translate_time)
  OFFER(set_trace_ompt) OFFER(set_trace_native)
  OFFER(start_trace) OFFER(pause_trace) OFFER(flush_trace) OFFER(stop_trace)
  OFFER(advance_buffer_cursor) OFFER(get_record_type) OFFER(get_record_ompt) OFFER(get_record_native) OFFER(get_record_abstract)
  return (void *)tool_find(name);
}

uintptr_t tool_lookup(void) { return (uintptr_t)lookup; }
