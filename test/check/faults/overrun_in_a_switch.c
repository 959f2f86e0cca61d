// The bad access is behind a jump table.
// expect: out-of-bounds counts[5] overrun_in_a_switch.c:7 overrun_in_a_switch.c:15

int main(int count, char **arguments) {
  int counts[8] = {0}, kinds[6] = {0, 1, 2, 3, 4, 4 + count};

#pragma omp target map(tofrom : counts[0 : 5]) map(to : kinds)
  for (int i = 0; i < 6 * count; i++)
    switch (kinds[i]) {
    case 0: counts[0] += 3; break;
    case 1: counts[1] ^= i; break;
    case 2: counts[2] -= counts[1]; break;
    case 3: counts[3] *= 7; break;
    case 4: counts[4] = counts[0] / i; break;
    case 5: *(volatile int *)&counts[5] = 1; break;
    }
  return 0;
}
