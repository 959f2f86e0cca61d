int main(void) {
  int values[16] = {0};
#pragma omp target map(values[0 : 8])
  for (int i = 0; i < 9; i++) values[i] = i;
}
