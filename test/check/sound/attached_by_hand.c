// A kernel points the device's copy of a struct at the device's data. The host goes on using its own pointers.
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int *mapped, *allocated;
} pair;

int main(void) {
  pair *volatile both = malloc(sizeof *both);
  pair *p = both;
  int *values = p->mapped = calloc(8, sizeof(int));
  p->allocated = calloc(8, sizeof(int));
  int *buffer = omp_target_alloc(8 * sizeof(int), omp_get_default_device());
#pragma omp target enter data map(to : p[0:1])
#pragma omp target enter data map(to : values[0:8])
#pragma omp target is_device_ptr(buffer)
  p->mapped = values, p->allocated = buffer;
  assert(both->mapped == values && both->allocated != buffer);
#pragma omp target is_device_ptr(buffer)
  p->allocated[3] = 7, p->mapped[3] = buffer[3] + omp_is_initial_device();
#pragma omp target exit data map(from : values[0:8])
#pragma omp target exit data map(release : p[0:1])
  assert(both->mapped[3] == 7 && both->allocated[3] == 0);
  omp_target_free(buffer, omp_get_default_device());
  puts("ok");
}
