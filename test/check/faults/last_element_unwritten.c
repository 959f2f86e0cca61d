// The loop stops one short, and map(from) brings the last element back all the same.
// expect: uninitialized copied squares[99] last_element_unwritten.c:7

int main(void) {
  int squares[100];

#pragma omp target teams distribute parallel for map(from : squares)
  for (int i = 0; i < 99; i++) squares[i] = i * i;
  return 0;
}
