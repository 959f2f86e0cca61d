// A declare target variable has a copy of its own on the device, built by the device's constructor.
// A link variable is there only while it is mapped. Lambdas find what they captured by reference.
#include "expect.h"

#pragma omp begin declare target
struct Origin {
  int on_host;
  Origin() : on_host(omp_is_initial_device()) {}
};
Origin origin;
int counter = 5;
#pragma omp end declare target

int linked[4] = {1, 2, 3, 4};
#pragma omp declare target link(linked)

#pragma omp begin declare target
static int read_linked(int i) { return linked[i]; }
#pragma omp end declare target

template <class Body> static void run(Body body) {
#pragma omp target
  body();
}

int main() {
  int on_host = -1, seen = 0;
  counter = 0;
#pragma omp target map(from : on_host, seen)
  on_host = origin.on_host, seen = counter++;
  EXPECT(origin.on_host == 1 && on_host == 0 && seen == 5 && counter == 0);
#pragma omp target update from(counter)
  EXPECT(counter == 6);

  EXPECT(!is_present(linked));
  for (int round = 0; round < 2; round++) {
    linked[2] = 30 + round;
#pragma omp target map(to : linked) map(from : seen)
    seen = read_linked(2);
    EXPECT(seen == 30 + round && !is_present(linked));
  }

  int total = 0, values[2] = {3, 4}, *p = values;
#pragma omp target data map(tofrom : total) map(to : values)
  {
    run([&total, p] { total = p[0] + p[1]; });
    EXPECT(total == 0);
  }
  EXPECT(total == 7);
  return passed();
}
