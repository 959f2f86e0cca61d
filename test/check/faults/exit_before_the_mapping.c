// expect: partly-mapped exit_before_the_mapping.c:6 unmapped nothing starts 16 before cells[2:8]

int main(void) {
  double cells[10] = {0};
#pragma omp target enter data map(to : cells[2 : 8])
#pragma omp target exit data map(delete : cells[0 : 10])
  return 0;
}
