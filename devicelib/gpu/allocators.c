// OpenMP's allocators. A GPU has one heap, so only their alignment differs.
#include "host.h"

// The handle of an allocator that the program made is FIRST_MADE plus the logarithm of its alignment.
typedef uintptr_t Allocator;
enum { DEFAULT_ALLOCATOR = 1, FIRST_MADE = 1024, LEAST_ALIGNMENT = 16 };

typedef struct {
  int key;
  uintptr_t value;
} Trait;
enum { ALIGNMENT_TRAIT = 2 };

// It lies just before the memory.
typedef struct {
  void *block;
  size_t bytes;
} Allocation;

Allocator omp_init_allocator(uintptr_t space, int count, const Trait *traits) {
  size_t alignment = 1;
  for (int i = 0; i < count; i++)
    if (traits[i].key == ALIGNMENT_TRAIT && traits[i].value != UINTPTR_MAX) alignment = traits[i].value;
  return FIRST_MADE + __builtin_ctzll(alignment);
}

void omp_destroy_allocator(Allocator allocator) {}
void omp_set_default_allocator(Allocator allocator) {}
Allocator omp_get_default_allocator(void) { return DEFAULT_ALLOCATOR; }

void *omp_aligned_alloc(size_t alignment, size_t bytes, Allocator allocator) {
  if (allocator - FIRST_MADE < 64) alignment = MAX(alignment, 1ull << (allocator - FIRST_MADE));
  alignment = MAX(alignment, LEAST_ALIGNMENT);
  char *block = bytes && bytes <= SIZE_MAX - alignment ? malloc(bytes + alignment) : NULL;
  if (!block) return NULL;
  char *memory = block + alignment - ((uintptr_t)block & (alignment - 1));
  ((Allocation *)memory)[-1] = (Allocation){block, bytes};
  return memory;
}

void omp_free(void *memory, Allocator allocator) {
  if (memory) free(((Allocation *)memory)[-1].block);
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, Allocator allocator) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : omp_aligned_alloc(alignment, bytes, allocator);
  return memory ? __builtin_memset(memory, 0, bytes) : NULL;
}

void *omp_alloc(size_t bytes, Allocator allocator) { return omp_aligned_alloc(1, bytes, allocator); }
void *omp_calloc(size_t count, size_t size, Allocator allocator) { return omp_aligned_calloc(1, count, size, allocator); }

void *omp_realloc(void *old, size_t bytes, Allocator allocator, Allocator old_allocator) {
  void *memory = omp_alloc(bytes, allocator);
  if (memory && old) __builtin_memcpy(memory, old, MIN(bytes, ((Allocation *)old)[-1].bytes));
  if (memory || !bytes) omp_free(old, old_allocator);
  return memory;
}

// The allocate directive and clause, and uses_allocators.
void *__kmpc_aligned_alloc(int32_t thread, size_t alignment, size_t bytes, Allocator allocator) {
  void *memory = omp_aligned_alloc(alignment, bytes, allocator);
  if (!memory && bytes) __ferry_fail_at(LOCALS_DO_NOT_FIT, (Text){}, bytes, NULL, 0);
  return memory;
}

void *__kmpc_alloc(int32_t thread, size_t bytes, Allocator allocator) { return __kmpc_aligned_alloc(thread, 1, bytes, allocator); }
void __kmpc_free(int32_t thread, void *memory, Allocator allocator) { omp_free(memory, allocator); }
Allocator __kmpc_init_allocator(int32_t thread, uintptr_t space, int count, const Trait *traits) { return omp_init_allocator(space, count, traits); }
void __kmpc_destroy_allocator(int32_t thread, Allocator allocator) {}
