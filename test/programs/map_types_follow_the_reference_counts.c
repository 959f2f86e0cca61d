// Each map type and modifier copies exactly when the reference counts say so.
// test-flags: -fopenmp-version=51 -fopenmp-extensions
#include "expect.h"

static int on_device(int *p) {
  int value;
#pragma omp target map(present, alloc : p[0 : 1]) map(from : value)
  value = *p;
  return value;
}

static void counts_decide_copies(void) {
  int x = 1;
#pragma omp target enter data map(to : x)
  x = 2;
#pragma omp target enter data map(to : x)
  EXPECT(on_device(&x) == 1);
#pragma omp target enter data map(always, to : x)
  EXPECT(on_device(&x) == 2);
  x = 3;
#pragma omp target exit data map(from : x)
  EXPECT(x == 3);
#pragma omp target exit data map(always, from : x)
  EXPECT(x == 2 && is_present(&x));
  x = 4;
#pragma omp target exit data map(release : x)
  EXPECT(x == 4 && !is_present(&x));
}

static void hold_outlasts_delete(void) {
  int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
  {
#pragma omp target enter data map(alloc : x)
#pragma omp target enter data map(alloc : x)
#pragma omp target exit data map(delete : x)
    EXPECT(is_present(&x));
#pragma omp target map(tofrom : x)
    x = 5;
    EXPECT(x == 1);
  }
  EXPECT(x == 5 && !is_present(&x));
}

static void overlapping_clauses_share_storage(void) {
  int a[8] = {0}, *low = a, *high = a + 2;
#pragma omp target map(tofrom : low[0 : 4], high[0 : 6])
  low[3] = 7, high[5] = high[1] + 1;
  EXPECT(a[3] == 7 && a[7] == 8 && !is_present(a + 3));
}

static void implicit_map_uses_the_present_part(void) {
  int a[64] = {0};
#pragma omp target data map(tofrom : a[16 : 8])
  {
#pragma omp target
    a[20] = 9;
    EXPECT(a[20] == 0 && !is_present(a));
  }
  EXPECT(a[20] == 9);
}

static void pointer_finds_a_section_that_starts_later(void) {
  int *p = calloc(32, sizeof *p);
#pragma omp target data map(tofrom : p[10 : 5])
  {
#pragma omp target
    p[12] = 4;
    EXPECT(p[12] == 0);
  }
  EXPECT(p[12] == 4);
  free(p);
}

static void members_and_attached_pointers(void) {
  int values[4] = {1, 2, 3, 4};
  struct {
    char skipped[5];
    int count;
    int *values;
    double sum;
  } s = {"", 4, values, 0};
#pragma omp target data map(to : s.count, s.values[1 : 3]) map(tofrom : s.sum)
  {
    s.count = 3;
#pragma omp target update to(s.count, s.values)
#pragma omp target map(alloc : s.count, s.sum, s.values[1 : 3])
    for (int i = 1; i < s.count; i++) s.sum += s.values[i];
#pragma omp target update from(s.values)
    EXPECT(s.values == values);
  }
  EXPECT(s.sum == 5 && s.values == values && !is_present(&s.count) && !is_present(values + 1));
}

static void firstprivate_is_a_copy(void) {
  _Alignas(64) int a[100] = {[99] = 6};
  int seen = 0, aligned = 0;
#pragma omp target firstprivate(a) map(from : seen, aligned)
  seen = a[99]++, aligned = (unsigned long)a % 64 == 0;
  EXPECT(seen == 6 && aligned && a[99] == 6 && !is_present(a));
}

static void device_addresses(void) {
  int a[4] = {0}, b = 0, *p = a, *address_of_b;
#pragma omp target data map(tofrom : a, b)
  {
#pragma omp target data use_device_ptr(p) use_device_addr(b)
    {
      address_of_b = &b;
#pragma omp target is_device_ptr(p, address_of_b)
      p[2] = 1, *address_of_b = 2;
    }
    EXPECT(a[2] == 0 && b == 0 && address_of_b == omp_get_mapped_ptr(&b, omp_get_default_device()));
  }
  EXPECT(a[2] == 1 && b == 2);
}

int main(void) {
  counts_decide_copies();
  hold_outlasts_delete();
  overlapping_clauses_share_storage();
  implicit_map_uses_the_present_part();
  pointer_finds_a_section_that_starts_later();
  members_and_attached_pointers();
  firstprivate_is_a_copy();
  device_addresses();
  return passed();
}
