// The thin layer over a vendor's instructions. The rest of the runtime is the same for every GPU.
//
// A block is the hardware's threads that run one team. A warp is the lanes that share an instruction stream.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What is on a kernel's usual path is always inlined, so that the optimizer can drop the state that it does not use.
#define INLINE __attribute__((always_inline))
#define HELPER static inline INLINE
#define COLD __attribute__((noinline, cold))
// The program, or a C library for GPUs, may have its own.
#define REPLACEABLE __attribute__((weak))
// A block's own memory, which starts with any contents. LLVM 19 fails on AMD if it wants more alignment late.
#define SHARED __attribute__((address_space(3), loader_uninitialized, aligned(16)))
// A global that the host finds by name.
#define FOR_HOST __attribute__((address_space(1), visibility("protected")))

enum { MOST_THREADS = 1024, MOST_WARPS = 32 };

typedef uint64_t Lanes; // a bit for each

HELPER Lanes first_lanes(uint32_t count) { return count >= 64 ? ~0ull : (1ull << count) - 1; }

#if defined(__NVPTX__)
#include "nvidia.h"
#elif defined(__AMDGCN__)
#include "amd.h"
#endif

#define MIN(a, b) __builtin_elementwise_min(a, (typeof(a))(b))
#define MAX(a, b) __builtin_elementwise_max(a, (typeof(a))(b))

HELPER uint32_t lane(void) { return block_thread() & (warp_size() - 1); }
HELPER uint32_t warp(void) { return block_thread() / warp_size(); }
HELPER uint32_t warps_of(uint32_t threads) { return (threads + warp_size() - 1) / warp_size(); }
HELPER uint64_t aligned_up(uint64_t size, uint64_t alignment) { return (size + alignment - 1) & -alignment; }

// These order nothing by themselves: a fence does.
#define ATOMIC_ADD(at, value) __scoped_atomic_fetch_add(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define ATOMIC_SWAP(at, value) __scoped_atomic_exchange_n(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define ATOMIC_LOAD(at) __scoped_atomic_load_n(at, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define ATOMIC_REPLACE(at, expected, value) \
  __scoped_atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

void *malloc(size_t);
void free(void *);
