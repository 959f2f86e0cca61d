// The worker's address space.
#include "worker.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static uintptr_t device_base;

static bool map_file(uintptr_t address, size_t size, off_t offset, int flags) {
  void *got = mmap((void *)address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE | flags, WORKER_FILE, offset);
  return got == (void *)address && !madvise(got, size, MADV_DONTDUMP);
}

// The first thread's stack would grow down to any of the program's addresses within its limit. It runs
// no kernel, so it is stopped short. Where the system has mapped it whole, there is no room for that.
static void stop_stack_growth(void) {
  enum { ROOM = 256 << 10 };
  uintptr_t page = getpagesize(), end = ((uintptr_t)__builtin_frame_address(0) - ROOM) & -page;
  mmap((void *)end, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}

// Linux hands out addresses from the top down. With every gap above the device filled, the program's
// addresses fault here, and whatever the worker maps from now on lands in its own zone.
void claim_addresses(uintptr_t base) {
  device_base = base;
  stop_stack_growth();
  if (!map_file(base, ZONE_WORKER, 0, MAP_FIXED_NOREPLACE)) give_up("mapping device memory");
  uintptr_t top = base + DEVICE_SPAN;
  // Instrumented code reaches the shadow through the GS segment, which new threads inherit.
  if (!map_file(top, DEVICE_SPAN, DEVICE_SPAN, MAP_FIXED_NOREPLACE)) give_up("mapping the shadow of device memory");
  if (syscall(SYS_arch_prctl, ARCH_SET_GS, DEVICE_SPAN)) give_up("arch_prctl");
  for (size_t size = 1ull << 46; size >= (size_t)getpagesize(); size /= 2)
    for (;;) {
      void *got = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (got == MAP_FAILED) break;
      if ((uintptr_t)got >= top) continue;
      munmap(got, size);
      break;
    }
}

// share_range moves pages of the worker's own into the file, where the program can reach them.
bool share_range(uintptr_t begin, uintptr_t end, bool is_code) {
  if (begin < device_base + ZONE_WORKER || end > device_base + DEVICE_SPAN) return false;
  size_t page = getpagesize();
  static const char zeros[4096];
  begin &= -page, end = (end + page - 1) & -page;
  if (fallocate(WORKER_FILE, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, begin - device_base, end - begin)) return false;
  for (uintptr_t at = begin; at < end; at += sizeof zeros)
    if (memcmp((void *)at, zeros, sizeof zeros) && pwrite(WORKER_FILE, (void *)at, sizeof zeros, at - device_base) < 0) return false;
  if (!is_code) return map_file(begin, end - begin, begin - device_base, MAP_FIXED);
  // A debugger can set breakpoints only in a private mapping. Until it does, that shows the program's changes too.
  return mmap((void *)begin, end - begin, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, WORKER_FILE, begin - device_base) != MAP_FAILED;
}
