#include "gang_library.h"

void bump_elsewhere(int *cells, int n) {
#pragma acc loop gang
  for (int i = 0; i < n; i++)
    cells[i]++;
}

void Elsewhere::operator()(int *cells, int n) const {
#pragma acc loop
  for (int i = 0; i < n; i++)
    cells[i]++;
}
