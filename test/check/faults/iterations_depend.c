// Each iteration reads what the one before has written.
// expect: race depends iterations_depend.c:8
// flags: -fopenacc
int chain[1000];

int main(void) {
#pragma acc parallel loop copy(chain)
  for (int i = 1; i < 1000; i++) chain[i] = chain[i - 1] + 1;
}
