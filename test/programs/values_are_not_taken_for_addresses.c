// A scalar that is passed by value, and a pointer that nothing follows, may hold any number.
#include <stdint.h>
#include <string.h>

#include "expect.h"

struct view {
  int count;
  char *data;
};

static void pass_scalars(long whole) {
  size_t size = whole;
  double real, real_seen;
  memcpy(&real, &whole, sizeof real);
  long whole_seen = 0;
  size_t size_seen = 0;
#pragma omp target map(from : whole_seen, size_seen, real_seen)
  whole_seen = whole, size_seen = size, real_seen = real;
  EXPECT(whole_seen == whole && size_seen == size && !memcmp(&real, &real_seen, sizeof real));

#pragma omp target firstprivate(whole) map(from : whole_seen) nowait
  whole_seen = ~whole;
#pragma omp taskwait
  EXPECT(whole_seen == ~whole);
}

static void pass_sentinel(char *sentinel) {
  uintptr_t seen = 0;
#pragma omp target is_device_ptr(sentinel) map(from : seen)
  seen = (uintptr_t)sentinel;
  EXPECT(seen == (uintptr_t)sentinel);

#pragma omp target map(from : seen)
  seen = ~(uintptr_t)sentinel;
  EXPECT(seen == ~(uintptr_t)sentinel);

  struct view empty = {0, sentinel};
#pragma omp target map(to : empty, empty.data[0 : 0]) map(from : seen)
  seen = empty.count;
  EXPECT(seen == 0 && empty.data == sentinel && !is_present(sentinel));

  int kept = 1;
#pragma omp target enter data map(to : kept)
#pragma omp target enter data map(to : kept)
#pragma omp target exit data map(release : kept) map(delete : sentinel[0 : 0])
  EXPECT(is_present(&kept));
#pragma omp target exit data map(release : kept)
}

int main(void) {
  for (long value = -9; value <= 1; value++) pass_scalars(value), pass_sentinel((char *)value);
  pass_scalars(INT64_MIN), pass_scalars(INT64_MAX);
  return passed();
}
