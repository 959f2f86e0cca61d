// Allocations, pinned ranges and copies. Device memory is the process's own, so that kernels can run.
#pragma once
#include <sys/mman.h>

#include "devices.h"
#include "streams.h"

enum class Space { device, managed, global, pinned, registered };

struct Range {
  uintptr_t begin;
  size_t size;
  Space space;
  CUcontext context;
  int pending; // queued operations that name it

  bool is_pinned() const { return space == Space::pinned || space == Space::registered; }
  bool holds(uintptr_t address, size_t bytes) const { return address >= begin && bytes <= begin + size - address; }
};

FOREVER std::map<uintptr_t, Range> ranges; // by their ends

static Range *overlapping(uintptr_t address, size_t size = 1) {
  auto found = ranges.upper_bound(address);
  return found != ranges.end() && found->second.begin < address + size ? &found->second : nullptr;
}

static void add_range(uintptr_t begin, size_t size, Space space) { ranges[begin + size] = {begin, size, space, current}; }

static void remove_range(Range *range, const char *call) {
  require(range->pending == 0, "%s: queued work still names the memory at %#lx", call, range->begin);
  ranges.erase(range->begin + range->size);
}

// Like the real driver's, a block is aligned to 256 bytes and no more, and is not cleared.
enum { BLOCK_OFFSET = 256, SOILED_BYTES = 4 << 20 };

template <class Address> static CUresult allocate(Address *address, size_t size, Space space) {
  require(size > 0, "an allocation of no bytes");
  if (size > total_memory() - (space == Space::device ? current->used : 0)) return CUDA_ERROR_OUT_OF_MEMORY;
  void *pages = mmap(nullptr, size + BLOCK_OFFSET, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  char *block = (char *)pages + BLOCK_OFFSET;
  memset(block, 0xa5, std::min<size_t>(size, SOILED_BYTES));
  add_range(uintptr_t(block), size, space);
  if (space == Space::device) current->used += size;
  return *address = Address(block), CUDA_SUCCESS;
}

static CUresult release(uintptr_t address, bool pinned, const char *call) {
  Range *range = overlapping(address);
  require(range && range->begin == address &&
              (pinned ? range->space == Space::pinned : range->space == Space::device || range->space == Space::managed),
          "%s: %#lx is not a live allocation of that kind", call, address);
  Range freed = *range;
  remove_range(range, call);
  if (freed.space == Space::device) freed.context->used -= freed.size;
  munmap((char *)address - BLOCK_OFFSET, freed.size + BLOCK_OFFSET);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  ENTER_CONTEXT(words(size));
  return allocate(address, size, Space::device);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  ENTER_CONTEXT(words(size));
  require(flags == CU_MEM_ATTACH_GLOBAL, "managed memory that not every stream can use");
  return allocate(address, size, Space::managed);
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
  ENTER_CONTEXT(words(size));
  require(flags & CU_MEMHOSTALLOC_PORTABLE, "pinned memory that only one context can use");
  return allocate(address, size, Space::pinned);
}

CUresult cuMemFree(CUdeviceptr address) {
  ENTER_CONTEXT();
  return release(address, false, __func__);
}

CUresult cuMemFreeHost(void *address) {
  ENTER_CONTEXT();
  return release(uintptr_t(address), true, __func__);
}

CUresult cuMemHostRegister(void *address, size_t size, unsigned) {
  ENTER_CONTEXT(words(size));
  if (!address || size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (overlapping(uintptr_t(address), size)) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  add_range(uintptr_t(address), size, Space::registered);
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address) {
  ENTER_CONTEXT();
  Range *range = overlapping(uintptr_t(address));
  if (!range || range->space != Space::registered || range->begin != uintptr_t(address)) return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
  remove_range(range, __func__);
  return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *on_device, void *address, unsigned flags) {
  ENTER_CONTEXT();
  Range *range = overlapping(uintptr_t(address));
  if (!range || !range->is_pinned() || flags) return CUDA_ERROR_INVALID_VALUE;
  return *on_device = CUdeviceptr(address), CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **results, CUdeviceptr address) {
  ENTER_CONTEXT();
  Range *range = overlapping(address);
  for (unsigned i = 0; i < count; i++) switch (attributes[i]) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *(unsigned *)results[i] = !range ? 0 : range->is_pinned() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      if (range) *(uintptr_t *)results[i] = range->begin;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      if (range) *(size_t *)results[i] = range->size;
      break;
    default:
      require(false, "pointer attribute %d is not modelled", attributes[i]);
    }
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
  ENTER_CONTEXT();
  return *total = total_memory(), *available = *total - current->used, CUDA_SUCCESS;
}

// NVIDIA's takes any address, and gives a handle that opens at the start of its allocation.
CUresult cuIpcGetMemHandle(CUipcMemHandle *, CUdeviceptr address) {
  ENTER_CONTEXT();
  Range *range = overlapping(address);
  require(range && range->space == Space::device && range->begin == address, "a handle for %#llx, where no allocation starts", address);
  return CUDA_SUCCESS;
}

static Range *device_side(CUdeviceptr address, size_t size, const char *call) {
  Range *range = overlapping(address);
  if (!range && number_setting("STANDIN_REACHES_HOST", 0)) return nullptr;
  require(range && range->holds(address, size), "%s: the %zu bytes at %#llx are not in one live allocation", call, size, address);
  require(range->is_pinned() || range->space == Space::managed || range->context == current,
          "%s: %#llx is GPU %d's, and GPU %d is current", call, address, range->context->ordinal, current->ordinal);
  return range;
}

// Null is pageable memory.
static Range *host_side(const void *address, size_t size, const char *call) {
  Range *range = overlapping(uintptr_t(address));
  require(!range || ((range->is_pinned() || range->space == Space::managed) && range->holds(uintptr_t(address), size)),
          "%s: the %zu bytes at %p are device memory, or are only partly pinned", call, size, address);
  return range;
}

static CUresult enqueue_access(CUstream stream, const char *call, std::vector<Range *> named, std::function<void()> access) {
  streams.check(stream = or_default(stream), call);
  for (Range *range : named)
    if (range) range->pending++;
  enqueue(stream, [=] {
    access();
    for (Range *range : named)
      if (range) range->pending--;
    return true;
  });
  return CUDA_SUCCESS;
}

static std::string describe_copy(const void *host, size_t size) {
  return words(size) + (overlapping(uintptr_t(host)) ? "pinned" : "pageable");
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
  ENTER_CONTEXT(describe_copy(from, size));
  return enqueue_access(stream, __func__, {device_side(to, size, __func__), host_side(from, size, __func__)},
                        [=] { // an x86-64 image's constants are read-only, which a GPU's are not
                          if (memcmp((void *)to, from, size)) memcpy((void *)to, from, size);
                        });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) {
  ENTER_CONTEXT(describe_copy(to, size));
  return enqueue_access(stream, __func__, {host_side(to, size, __func__), device_side(from, size, __func__)},
                        [=] { memcpy(to, (void *)from, size); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  ENTER_CONTEXT(words(size));
  if (size == 0) return CUDA_SUCCESS;
  return enqueue_access(stream, __func__, {device_side(to, size, __func__), device_side(from, size, __func__)},
                        [=] { memmove((void *)to, (void *)from, size); });
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
  ENTER_DRIVER();
  return *can = device / 2 == peer / 2, CUDA_SUCCESS; // GPUs are connected in pairs
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  ENTER_CONTEXT(words(peer->ordinal));
  require(flags == 0 && peer->retained && peer != current && peer->ordinal / 2 == current->ordinal / 2, "access to a GPU that is no peer");
  return CUDA_SUCCESS;
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size, CUstream stream) {
  ENTER_CONTEXT(words(size));
  if (size == 0) return CUDA_SUCCESS;
  require(to_context == current && from_context && from_context->retained, "a copy between GPUs names the wrong contexts");
  Range *source = overlapping(from);
  require(source && source->holds(from, size) && (source->space != Space::device || source->context == from_context),
          "%s: the %zu bytes at %#llx are not in one allocation of GPU %d", __func__, size, from, from_context->ordinal);
  return enqueue_access(stream, __func__, {device_side(to, size, __func__), source}, [=] { memcpy((void *)to, (void *)from, size); });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
  ENTER_CONTEXT(words(size));
  return enqueue_access(stream, __func__, {device_side(to, size, __func__)}, [=] { memset((void *)to, value, size); });
}
