// Mappings from one byte to many staging buffers arrive and return whole, at any alignment, waited
// for or not, and leave their neighbours alone. So does a short kernel's, however often it runs.
#include <string.h>

#include "expect.h"

static void round_trip(size_t size, size_t offset, int deferred) {
  unsigned char *block = malloc(size + offset + 1), *p = block + offset;
  for (size_t i = 0; i <= size; i++) p[i] = i * 7 + (i >> 16);
#pragma omp target teams distribute parallel for map(tofrom : p[0 : size]) nowait if (deferred)
  for (size_t i = 0; i < size; i++) p[i] += deferred;
#pragma omp taskwait
#pragma omp target teams distribute parallel for map(tofrom : p[0 : size])
  for (size_t i = 0; i < size; i++) p[i] += 2 - deferred;
  for (size_t i = 0; i <= size; i++) EXPECT(p[i] == (unsigned char)(i * 7 + (i >> 16) + (i < size ? 2 : 0)));
  free(block);
}

static void short_kernel(void) {
  int values[64], weights[64], *attached = weights;
  struct {
    int *weights;
  } s = {attached};
  for (int round = 0; round < 300; round++) {
    int hits = round;
    for (int i = 0; i < 64; i++) values[i] = i, weights[i] = round;
#pragma omp target teams distribute parallel for map(tofrom : values, hits) map(to : s, s.weights[0 : 64])
    for (int i = 0; i < 64; i++) {
      values[i] += s.weights[i];
#pragma omp atomic
      hits++;
    }
    EXPECT(values[63] == 63 + round && hits == round + 64 && s.weights == weights && !is_present(values));
  }
}

int main(void) {
  for (size_t size = 1, turn = 0; size < 24 << 20; size = 3 * size + 1, turn++) round_trip(size, turn % 5, turn % 2);
  round_trip(5 << 20, 3, 0), round_trip(5 << 20, 3, 1);
  short_kernel();
  return passed();
}
