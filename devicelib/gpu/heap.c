// malloc and free for AMD GPUs, in memory that the host sets aside. NVIDIA's driver has its own.
//
// A block's size is a power of two, and a freed one waits in a list for the next request of that size.
// No thread ever waits for another, which lanes in lockstep could not do.
#ifdef __AMDGCN__
#include "hardware.h"

FOR_HOST struct {
  char *start;
  size_t bytes;
} __omp_rtl_device_memory_pool;

// Sizes and places are counted in headers.
typedef struct __attribute__((aligned(16))) {
  uint32_t order; // the logarithm of the block's size
  uint32_t next;  // in its list: a place plus one, or 0
} BlockHeader;

// Threads start at different lists, so that few compete for one.
enum { ORDERS = 32, LISTS = 64 };
// A list's first block is in its low half. The high half counts changes, so that no thread acts on an old view.
static uint64_t free_lists[ORDERS][LISTS];
static uint64_t heap_used;

static BlockHeader *heap_start(void) { return (BlockHeader *)__omp_rtl_device_memory_pool.start; }
static uint64_t *free_list(uint32_t order, uint32_t step) { return &free_lists[order][(block_thread() + step) % LISTS]; }
static uint64_t changed(uint64_t list, uint32_t first) { return ((list >> 32) + 1) << 32 | first; }

static BlockHeader *take_freed(uint64_t *list) {
  for (uint64_t seen = ATOMIC_LOAD(list); (uint32_t)seen;) {
    device_fence();
    BlockHeader *block = heap_start() + (uint32_t)seen - 1;
    if (ATOMIC_REPLACE(list, &seen, changed(seen, ATOMIC_LOAD(&block->next)))) return block;
  }
  return NULL;
}

static BlockHeader *take_unused(uint64_t size) {
  uint64_t room = MIN(__omp_rtl_device_memory_pool.bytes / sizeof(BlockHeader), UINT32_MAX);
  if (ATOMIC_LOAD(&heap_used) + size > room) return NULL;
  uint64_t place = ATOMIC_ADD(&heap_used, size);
  return place + size <= room ? heap_start() + place : NULL;
}

REPLACEABLE void *malloc(size_t bytes) {
  uint32_t order = 64 - __builtin_clzll((MAX(bytes, 1) - 1) / sizeof(BlockHeader) + 1);
  if (order >= ORDERS) return NULL;
  BlockHeader *block = take_freed(free_list(order, 0));
  if (!block) block = take_unused(1ull << order);
  for (uint32_t step = 1; !block && step < LISTS; step++) block = take_freed(free_list(order, step));
  if (!block) return NULL;
  block->order = order;
  return block + 1;
}

REPLACEABLE void free(void *memory) {
  if (!memory) return;
  BlockHeader *block = (BlockHeader *)memory - 1;
  uint64_t *list = free_list(block->order, 0), seen = ATOMIC_LOAD(list);
  do {
    block->next = seen;
    device_fence();
  } while (!ATOMIC_REPLACE(list, &seen, changed(seen, block - heap_start() + 1)));
}
#endif
