int result[4];

int main(void) {
#pragma omp target enter data map(to : result)
#pragma omp target
  result[1] = 3;
}
