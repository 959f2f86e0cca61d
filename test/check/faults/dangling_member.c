// The array is unmapped while the struct that points to it stays, and other mappings come and go.
// expect: use-after-free list.items[2] dangling_member.c:16 dangling_member.c:10
#include <stdlib.h>

int main(void) {
  struct { int *items; } list = {calloc(64, sizeof(int))};
  int other[64] = {0}, item;
#pragma omp target enter data map(to : list)
#pragma omp target enter data map(to : list.items[0 : 64])
#pragma omp target exit data map(release : list.items[0 : 64])
  for (int i = 0; i < 100; i++) {
#pragma omp target map(tofrom : other)
    other[0]++;
  }

#pragma omp target map(from : item)
  item = list.items[2];
  return 0;
}
