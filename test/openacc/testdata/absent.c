int main(void) {
  double field[100];
#pragma acc parallel loop present(field[0:50])
  for (int i = 0; i < 50; i++)
    field[i] = i;
  return 0;
}
