// Mistakes that the runtime or the host's own code runs into.
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"

static void touch_allocation(void) {
  volatile double *buffer = omp_target_alloc(4096, 0); // @touch_made
  buffer[1] = 2; // @touch_allocation
}

static void touch_mapping(void) {
  char *text = calloc(100, 1);
#pragma omp target data map(to : text[0 : 100]) use_device_ptr(text) // @touch_mapped
  printf("%s%s.\n", "holding the stream's lock", text); // @touch_mapping
}

static void overlap(void) {
  float *samples = calloc(200, sizeof *samples);
#pragma omp target enter data map(to : samples[0 : 100]) // @overlap_first
#pragma omp target map(tofrom : samples[0 : 200]) // @overlap
  samples[150] = 1;
}

static void absent(void) {
  int totals[10];
#pragma omp target update from(present : totals) // @absent
}

static void partly_present(void) {
  int totals[10] = {0};
#pragma omp target enter data map(to : totals[0 : 4]) // @partly_first
#pragma omp target map(present, alloc : totals[0 : 10]) // @partly_present
  totals[0] = 1;
}

static void negative_length(void) {
  int length = -3, *values = calloc(10, sizeof *values);
#pragma omp target enter data map(to : values[0 : length]) // @negative_length
}

static void too_large(void) {
  char *small = malloc(1000), *large = malloc(3 << 20), *huge = (char *)(1L << 46) + (1L << 44);
#pragma omp target enter data map(alloc : small[0 : 1000], large[0 : 3 << 20]) // @too_large_first
  for (int i = 0; i < 4; i++)
    if (!omp_target_alloc(1 << 20, 0)) abort(); // @too_large_allocated
#pragma omp target enter data map(alloc : huge[0 : 1L << 42]) // @too_large
}

// The calls to puts keep those before them from being tail calls, which have no line.
static void free_twice(void) {
  void *buffer = omp_target_alloc(64, 0);
  omp_target_free(buffer, 0);
  omp_target_free(buffer, 0); // @free_twice
  puts("freed");
}

static void free_inside(void) {
  char *buffer = omp_target_alloc(64, 0); // @free_inside_made
  omp_target_free(buffer + 16, 0);
  puts("freed");
}

static void free_mapping(void) {
  int field[4];
#pragma omp target enter data map(alloc : field) // @free_mapping_made
  omp_target_free(omp_get_mapped_ptr(field, 0), 0);
  puts("freed");
}

static void no_such_device(void) {
#pragma omp target device(77) // @no_such_device
  ;
}

static void copy_null(long start, long length) {
  int *missing = NULL;
#pragma omp target enter data map(to : missing[start : length]) // @null_section
}

static void null_section(void) { copy_null(0, 1 << 16); }
static void short_null_section(void) { copy_null(0, 4); }
static void inner_null_section(void) { copy_null(2, 4); }

static void null_result(void) {
  int *missing = NULL;
#pragma omp target map(from : missing[0 : 4]) // @null_result
  missing[0] = 1;
}

int __tgt_activate_record_replay(long device, unsigned long bytes, void *address, _Bool records, _Bool saves, unsigned long *offset);

static void record(void) { __tgt_activate_record_replay(0, 1 << 20, NULL, 1, 0, &(unsigned long){0}); }

static void past_the_end(long length) {
  char *bytes = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(bytes + length - 4096, 4096, PROT_NONE);
#pragma omp target enter data map(to : bytes[0 : length]) // @past_the_end
}

static void short_copy(void) { past_the_end(8192); }
static void long_copy(void) { past_the_end(16 << 20); }

static void read_only(void) {
  static const int primes[] = {2, 3, 5};
  int *list = (int *)primes;
#pragma omp target map(tofrom : list[0 : 3]) // @read_only
  list[1]++;
}

static void swapped_copy(void) {
  char text[8];
  if (omp_target_memcpy(text, omp_target_alloc(8, 0), 8, 0, 0, 0, omp_get_initial_device())) abort(); // @swapped_copy
}

static void copy_from_nowhere(void) {
  if (omp_target_memcpy(omp_target_alloc(8, 0), (void *)0x1000, 8, 0, 0, 0, omp_get_initial_device())) abort(); // @copy_from_nowhere
}

// No compiler makes this call, so the runtime's own code faults.
static void broken_call(void) {
  int __tgt_target_kernel(void *, long, int, int, void *, void *);
  omp_target_free(omp_target_alloc(1, 0), 0);
  __tgt_target_kernel(NULL, 0, 0, 0, NULL, NULL);
}

static void crowd(void) {
#pragma omp parallel num_threads(32)
  {
#pragma omp barrier
    absent();
  }
}

static void *read_for_ever(void *stream) { return fgets((char[8]){0}, 8, stream) ? stream : NULL; }

// A thread that waits for input holds its stream's lock.
static void while_reading(void) {
  int ends[2];
  pthread_t reader;
  if (pipe(ends) || pthread_create(&reader, NULL, read_for_ever, fdopen(ends[0], "r"))) abort();
  usleep(50000);
  absent();
}

static void endless(void) {
  volatile int ready = 0;
#pragma omp target map(to : ready) // @endless
  while (!ready) {
  }
}

static void endless_and_waiting(void) {
#pragma omp parallel num_threads(3)
  endless();
}

static void endless_deferred(void) {
  volatile int ready = 0;
#pragma omp target enter data map(to : ready)
#pragma omp target nowait depend(inout : ready) map(alloc : ready) // @endless_deferred
  while (!ready) {
  }
#pragma omp target nowait depend(inout : ready) map(alloc : ready)
  ready = 1;
#pragma omp taskwait
}

// Neither a long run of short kernels nor one that has ended unasked is a hang.
static void busy(void) {
  int count = 0;
  for (double end = omp_get_wtime() + 1.5; omp_get_wtime() < end;) {
#pragma omp target map(count)
    count = !omp_is_initial_device();
  }
#pragma omp target nowait map(count)
  count++;
  usleep(1500000);
#pragma omp taskwait
  if (count != 2) abort();
}

static void slow(void) {
#pragma omp target // @slow
  for (double end = omp_get_wtime() + 0.8; omp_get_wtime() < end;) {
  }
}

int main(int argc, char **argv) {
  CASE(touch_allocation);
  CASE(touch_mapping);
  CASE(overlap);
  CASE(absent);
  CASE(partly_present);
  CASE(negative_length);
  CASE(too_large);
  CASE(free_twice);
  CASE(free_inside);
  CASE(free_mapping);
  CASE(no_such_device);
  CASE(null_section);
  CASE(short_null_section);
  CASE(inner_null_section);
  CASE(null_result);
  CASE(record);
  CASE(short_copy);
  CASE(long_copy);
  CASE(read_only);
  CASE(broken_call);
  CASE(swapped_copy);
  CASE(copy_from_nowhere);
  CASE(crowd);
  CASE(while_reading);
  CASE(endless);
  CASE(endless_and_waiting);
  CASE(endless_deferred);
  CASE(busy);
  CASE(slow);
  return 2;
}
