// The inner tofrom copies nothing, since the array is present.
// expect: stale-data data[7] inner_tofrom_copies_nothing.cpp:13 inner_tofrom_copies_nothing.cpp:21
template <int N> struct Field {
  double *data = new double[N]();
  Field() {
#pragma omp target enter data map(to : data[0 : N])
  }
  ~Field() {
#pragma omp target exit data map(delete : data[0 : N])
  }
  void heat() {
    double *cells = data;
#pragma omp target teams distribute parallel for map(tofrom : cells[0 : N])
    for (int i = 0; i < N; i++) cells[i] += 1;
  }
};

int main() {
  Field<100000> field;
  field.heat();
  return field.data[7] != 1;
}
