// The host sets a variable that is declared target, and the device keeps its initializer.
// expect: stale-data gravity global_never_updated.c:10
double gravity = 9.81;
#pragma omp declare target(gravity)

int main(void) {
  double weight;
  gravity = 1.62;

#pragma omp target map(from : weight)
  weight = 70 * gravity;
  return 0;
}
