// Read-only memory can be mapped both ways, by a clause or by default, as long as no kernel changes it.
#include <sys/mman.h>

#include "expect.h"

static const int weights[4] = {1, 2, 3, 4};
static const struct {
  char tag;
  const char *name; // the loader writes this pointer, and then protects it
  double factor;
} unit = {'m', "metre", 0.5};

#pragma omp begin declare target
extern const int primes[3];
const int primes[3] = {2, 3, 5};
#pragma omp end declare target

static void use_tables(void) {
  int sum = 0;
#pragma omp target map(sum)
  for (int i = 0; i < 40; i++) sum += weights[i % 4] * (unit.factor > 0);
  EXPECT(sum == 100);

#pragma omp target map(sum) map(weights, unit) nowait // clang 23 copies nothing back from a clause that has a constant
  sum += weights[3] + unit.tag;
#pragma omp taskwait
  EXPECT(sum == 104 + 'm');

#pragma omp target data map(weights[1 : 2])
  {
#pragma omp target update from(weights[1 : 2])
#pragma omp target map(always, tofrom : weights[1 : 2], primes) map(from : sum)
    sum = weights[2] * primes[2];
  }
  EXPECT(sum == 15);
#pragma omp target update to(primes)
#pragma omp target update from(primes)
}

static void use_protected_pages(size_t count) {
  int *table = mmap(NULL, count * sizeof *table, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), last = 0;
  EXPECT(table != MAP_FAILED);
  for (size_t i = 0; i < count; i++) table[i] = i;
  EXPECT(!mprotect(table, count * sizeof *table, PROT_READ));
#pragma omp target map(table[0 : count], last)
  last = table[count - 1];
  EXPECT(last == count - 1);
  munmap(table, count * sizeof *table);
}

int main(void) {
  for (int round = 0; round < 40; round++) use_tables(); // a repeated kernel's mappings move to pinned memory
  for (size_t count = 1; count <= 1 << 22; count *= 4) use_protected_pages(count);
  return passed();
}
