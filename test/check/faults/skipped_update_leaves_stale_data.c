// expect: partly-mapped starts before and ends after stale-data skipped_update_leaves_stale_data.c:9

int main(void) {
  int cells[100] = {0}, *inner = cells, seen = 0;
#pragma omp target data map(to : inner[1 : 98])
  {
    cells[5] = 1;
#pragma omp target update to(inner[0 : 100])
#pragma omp target map(from : seen) map(to : inner[1 : 98])
    seen = inner[5];
  }
  return 0;
}
