// The device memory routines, within a device, between two, and with the host.
// test-copies: 2
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#include "expect.h"

enum { N = 6 };
static int host, first, last;

static void copies_and_fills(void) {
  int sent[N] = {1, 2, 3, 4, 5, 6}, got[N] = {0};
  int *a = omp_target_alloc(sizeof sent, first), *b = omp_target_alloc(sizeof sent, first), *c = omp_target_alloc(sizeof sent, last);
  EXPECT(!omp_target_memcpy(a, sent, sizeof sent, 0, 0, first, host));
  EXPECT(omp_target_memset(b, 0, sizeof sent, first) == b);
  EXPECT(!omp_target_memcpy(b, a, 2 * sizeof *a, sizeof *a, 4 * sizeof *a, first, first));
  EXPECT(!omp_target_memcpy(c, b, sizeof sent, 0, 0, last, first));
  EXPECT(!omp_target_memcpy(got, c, sizeof got, 0, 0, host, last));
  EXPECT(!memcmp(got, (int[N]){0, 5, 6}, sizeof got));

  omp_depend_t order;
#pragma omp depobj(order) depend(inout : a)
  omp_target_memset_async(a, 0xff, sizeof sent, first, 1, &order);
  EXPECT(!omp_target_memcpy_async(got, a, sizeof got, 0, 0, host, first, 1, &order));
#pragma omp taskwait
  EXPECT(got[0] == -1 && got[N - 1] == -1);
  EXPECT(omp_target_memcpy(NULL, a, 4, 0, 0, host, first) != 0 && !omp_target_alloc(0, first));
  omp_target_free(a, first), omp_target_free(b, first), omp_target_free(c, last), omp_target_free(NULL, first);
}

static void rectangles(void) {
  int grid[N][N], got[3][4] = {0}, *copy = omp_target_alloc(sizeof grid, first);
  for (int i = 0; i < N * N; i++) grid[i / N][i % N] = i;
  size_t whole[] = {N, N}, small[] = {3, 4}, volume[] = {2, 3}, corner[] = {0, 0}, inner[] = {3, 2}, inset[] = {1, 1};
  EXPECT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, first, host) >= 3);
  EXPECT(!omp_target_memcpy_rect(copy, grid, sizeof(int), 2, whole, corner, corner, whole, whole, first, host));
  EXPECT(!omp_target_memcpy_rect_async(got, copy, sizeof(int), 2, volume, inset, inner, small, whole, host, first, 0, NULL));
#pragma omp taskwait
  EXPECT(!memcmp(got, (int[3][4]){{0}, {0, 20, 21, 22}, {0, 26, 27, 28}}, sizeof got));
  EXPECT(omp_target_memcpy_rect(got, copy, sizeof(int), 2, whole, corner, corner, small, whole, host, first) != 0);
  omp_target_free(copy, first);
}

static void associations(void) {
  int a[N] = {0}, *storage = omp_target_alloc(2 * sizeof a, first);
  EXPECT(!omp_target_associate_ptr(a, storage, sizeof a, sizeof a, first));
  EXPECT(!omp_target_associate_ptr(a, storage, sizeof a, sizeof a, first));
  EXPECT(omp_target_associate_ptr(a, storage, sizeof a, 0, first) != 0);
  EXPECT(omp_get_mapped_ptr(a + 1, first) == storage + N + 1 && omp_get_mapped_ptr(a, host) == a);
#pragma omp target map(tofrom : a)
  a[1] = 8;
#pragma omp target exit data map(delete : a)
  EXPECT(a[1] == 0 && is_present(a));
#pragma omp target update from(a[1])
  EXPECT(a[1] == 8 && !omp_target_disassociate_ptr(a, first) && !is_present(a));
  EXPECT(omp_target_disassociate_ptr(a, first) != 0);
  omp_target_free(storage, first);
}

static void allocators_that_both_sides_reach(void) {
  omp_allocator_handle_t allocators[] = {llvm_omp_target_host_mem_alloc, llvm_omp_target_shared_mem_alloc};
  for (int i = 0; i < 2; i++) {
    int *cell = omp_alloc(sizeof *cell, allocators[i]);
    *cell = 1;
#pragma omp target is_device_ptr(cell)
    ++*cell;
    EXPECT(*cell == 2);
    omp_free(cell, allocators[i]);
  }
}

// LLVM 19's runtime lacks these, so a program that clang 19 links cannot name them.
static void identities(void) {
  const char *(*uid_of)(int) = dlsym(RTLD_DEFAULT, "omp_get_uid_from_device");
  int (*device_of)(const char *) = dlsym(RTLD_DEFAULT, "omp_get_device_from_uid");
  int (*is_accessible)(const void *, size_t, int) = dlsym(RTLD_DEFAULT, "omp_target_is_accessible");
  for (int device = 0; device <= host; device++) EXPECT(device_of(uid_of(device)) == device);
  EXPECT(!uid_of(host + 1) && device_of("no such device") == -2);
  EXPECT(is_accessible(&host, sizeof host, host) && !is_accessible(&host, sizeof host, host + 1));
}

int main(void) {
  host = omp_get_initial_device(), first = omp_get_default_device(), last = host - 1;
  copies_and_fills();
  rectangles();
  associations();
  allocators_that_both_sides_reach();
  identities();
  return passed();
}
