// The marks on host memory, and the record of the accesses that met them.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Addresses that differ only above ADDRESS_BITS share their marks. The checker then finds no mapping behind an access.
enum { ADDRESS_BITS = 43, UNIT_BITS = 6 };

// Each eight bytes have a word of marks, with a bit for each byte in each of four planes.
enum { PLANE_STALE = 0, PLANE_INCOMING = 8, PLANE_IN_USE = 16, PLANE_BLOCK_END = 24 };
// Each unit has a byte in the summary. It may claim marks that are gone.
enum { SOME_MARK = 1, SOME_BLOCK_END = 2 };

enum { HOST_READS = 1 << 8, HOST_WRITES = 1 << 9, HOST_RETURNS = 1 << 10 };
enum { HOST_SLOTS = 1024, HOST_FRAMES = 12 };

typedef struct {
  uintptr_t origin; // 0 in a free slot
  uint32_t ready, marks; // those of the accessed bytes that forbid the access
  uintptr_t granule;
  uint64_t contents;
  bool writes;
  void *frames[HOST_FRAMES];
} host_sighting;

typedef struct {
  uint32_t *marks;
  uint8_t *summary;
  uint32_t pending;
  host_sighting slots[HOST_SLOTS];
} host_watch;

typedef struct {
  uintptr_t stack_mark; // no lower address of the thread's stack has marks
  uintptr_t stack, stack_end;
  bool has_synced; // with another thread, since its last barrier
  bool is_unwatched;
} host_thread;

#pragma GCC visibility push(hidden)
extern host_watch watch;
extern __thread host_thread watched_thread __attribute__((tls_model("initial-exec")));

// host_access judges an access to any number of bytes. The origin is an address within the instruction or the call.
void host_access(uintptr_t address, size_t size, unsigned use, uintptr_t origin);
// host_forget takes every mark from memory whose life has ended.
void host_forget(uintptr_t address, size_t size);
void host_mark_block_end(uintptr_t address);
void host_probe(void);
#pragma GCC visibility pop

// host_watch_stack lets the marks at an address end with its function, if it is in this thread's stack or the first one's.
void host_watch_stack(uintptr_t address);
host_watch *host_state(void);
uintptr_t host_slow_path(void);
intptr_t host_thread_offset(void); // from the thread's pointer

typedef struct {
  const char *name;
  void *function;
  void **real; // if set, it takes the function that the name stood for
} host_hook;

// These lists end with a null name.
const host_hook *host_library_hooks(void), *host_openmp_hooks(void);
