// The C library, as the program and its libraries call it. Its own code has no probes.
#define _GNU_SOURCE
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "marks.h"

#define READS(address, size) host_access((uintptr_t)(address), size, HOST_READS, (uintptr_t)__builtin_return_address(0))
#define WRITES(address, size) host_access((uintptr_t)(address), size, HOST_WRITES, (uintptr_t)__builtin_return_address(0))

typedef const void *from;

static void *watched_memmove(void *to, from source, size_t size) { return READS(source, size), WRITES(to, size), memmove(to, source, size); }
static void *watched_memset(void *to, int value, size_t size) { return WRITES(to, size), memset(to, value, size); }
static int watched_memcmp(from x, from y, size_t size) { return READS(x, size), READS(y, size), memcmp(x, y, size); }
static size_t watched_strlen(const char *text) { return READS(text, strlen(text) + 1), strlen(text); }
static char *watched_strcpy(char *to, const char *text) { return READS(text, strlen(text) + 1), WRITES(to, strlen(text) + 1), strcpy(to, text); }
static int watched_puts(const char *text) { return READS(text, strlen(text) + 1), puts(text); }
static int watched_fputs(const char *text, FILE *file) { return READS(text, strlen(text) + 1), fputs(text, file); }
static size_t watched_fwrite(from data, size_t size, size_t count, FILE *file) { return READS(data, size * count), fwrite(data, size, count, file); }
static ssize_t watched_write(int file, from data, size_t size) { return READS(data, size), write(file, data, size); }
static ssize_t watched_pwrite(int file, from data, size_t size, off_t at) { return READS(data, size), pwrite(file, data, size, at); }
static ssize_t watched_send(int file, from data, size_t size, int flags) { return READS(data, size), send(file, data, size, flags); }

static int watched_strcmp(const char *x, const char *y) {
  size_t same = 0;
  while (x[same] && x[same] == y[same]) same++;
  return READS(x, same + 1), READS(y, same + 1), strcmp(x, y);
}

static ssize_t watched_writev(int file, const struct iovec *parts, int count) {
  for (int i = 0; i < count; i++) READS(parts[i].iov_base, parts[i].iov_len);
  return writev(file, parts, count);
}

static size_t watched_fread(void *to, size_t size, size_t count, FILE *file) {
  return count = fread(to, size, count, file), WRITES(to, size * count), count;
}

static ssize_t watched_read(int file, void *to, size_t size) {
  ssize_t count = read(file, to, size);
  return WRITES(to, count < 0 ? 0 : count), count;
}

// The fortified forms end the program if the target is too small.
void *__memmove_chk(void *, from, size_t, size_t), *__memset_chk(void *, int, size_t, size_t);

static void *watched_memmove_chk(void *to, from source, size_t size, size_t room) {
  return READS(source, size), WRITES(to, size), __memmove_chk(to, source, size, room);
}

static void *watched_memset_chk(void *to, int value, size_t size, size_t room) { return WRITES(to, size), __memset_chk(to, value, size, room); }

// The byte after a block is marked, so that a section which runs past it shows.
static void *born(void *block, size_t size) {
  if (block) host_forget((uintptr_t)block, size), host_mark_block_end((uintptr_t)block + size);
  return block;
}

static void *dying(void *block) {
  if (block) host_forget((uintptr_t)block, malloc_usable_size(block) + 1);
  return block;
}

void *__real_malloc(size_t size); // Ferry's own malloc ends the program when it fails

static void *watched_malloc(size_t size) { return born(__real_malloc(size), size); }
static void *watched_calloc(size_t count, size_t size) { return born(calloc(count, size), count * size); }
static void *watched_aligned_alloc(size_t alignment, size_t size) { return born(aligned_alloc(alignment, size), size); }
static void *watched_memalign(size_t alignment, size_t size) { return born(memalign(alignment, size), size); }
static void *watched_realloc(void *block, size_t size) { return born(realloc(dying(block), size), size); }
static void watched_free(void *block) { free(dying(block)); }
static int watched_munmap(void *pages, size_t size) { return host_forget((uintptr_t)pages, size), munmap(pages, size); }

static int watched_posix_memalign(void **block, size_t alignment, size_t size) {
  int error = posix_memalign(block, alignment, size);
  return born(error ? NULL : *block, size), error;
}

#define HOOK(name) {#name, watched_##name}

const host_hook *host_library_hooks(void) {
  static const host_hook hooks[] = {
      HOOK(memmove), {"memcpy", watched_memmove}, HOOK(memset), HOOK(memcmp), {"bcmp", watched_memcmp},
      {"__memmove_chk", watched_memmove_chk}, {"__memcpy_chk", watched_memmove_chk}, {"__memset_chk", watched_memset_chk},
      HOOK(strlen), HOOK(strcpy), HOOK(strcmp), HOOK(puts), HOOK(fputs), HOOK(fwrite), {"fwrite_unlocked", watched_fwrite},
      HOOK(write), HOOK(pwrite), {"pwrite64", watched_pwrite}, HOOK(writev), HOOK(send), HOOK(fread), HOOK(read),
      HOOK(malloc), HOOK(calloc), HOOK(aligned_alloc), HOOK(memalign), HOOK(posix_memalign), HOOK(realloc), HOOK(free), HOOK(munmap),
      {0},
  };
  return hooks;
}
