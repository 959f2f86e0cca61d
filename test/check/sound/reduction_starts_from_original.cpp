// flags: -g
// An initializer may read omp_orig. Ferry's own translation of OpenACC has one that does.
#include <cstdio>

#pragma omp declare reduction(least : long : omp_out = omp_in < omp_out ? omp_in : omp_out) initializer(omp_priv = omp_orig)

struct Bits {
  unsigned set;
};
#pragma omp declare reduction(either : Bits : omp_out.set |= omp_in.set) initializer(omp_priv = omp_orig)

int main() {
  long low = 50;
  Bits bits = {256};
#pragma omp target teams distribute parallel for reduction(least : low) reduction(either : bits) num_teams(3)
  for (int i = 0; i < 96; i++) {
    if (100 - i < low) low = 100 - i;
    bits.set |= 1u << i % 8;
  }
  std::puts(low == 5 && bits.set == 511 ? "ok" : "wrong");
}
