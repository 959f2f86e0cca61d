// The kernel reaches the changed array only through a member of this.
// expect: stale-data weights stale_behind_a_pointer.cpp:17
struct Table {
  float *weights = new float[100]();
};

struct Model {
  Table *table = new Table;

  Model() {
#pragma omp target enter data map(to : this[0 : 1], table[0 : 1])
#pragma omp target enter data map(to : table->weights[0 : 100])
  }

  float first() {
    float value;
#pragma omp target map(from : value)
    value = table->weights[0];
    return value;
  }
};

int main() {
  Model model;
  model.table->weights[0] = 3;
  model.first();
}
