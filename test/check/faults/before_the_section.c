// A stencil reads one element before the section, which starts inside the array.
// expect: out-of-bounds before u[9] before_the_section.c:8 before_the_section.c:10
#include <stdlib.h>

int main(void) {
  double *u = calloc(100, sizeof *u), slope[50];

#pragma omp target teams distribute parallel for map(to : u[10 : 50]) map(from : slope)
  for (int i = 0; i < 50; i++)
    slope[i] = u[10 + i] - u[9 + i];
  return 0;
}
