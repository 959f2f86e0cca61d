// The host and the device instantiate these templates in different orders, and must still agree on each kernel's name.
#include "../check.h"

template <class F> int result_of(F f) {
  int result = 0;
#pragma acc serial copyin(f) copy(result)
  result = f();
  return result;
}

template <class F> auto bytes_of(F f) { return sizeof f; }

template <class F, class G> auto measure_second_on_host(F, G g) {
  if constexpr (acc_on_device(acc_device_host))
    bytes_of(g);
}

auto five = [] { return 5; };
auto six = [] { return 6; };

void lambdas() {
  auto one = [] { return 1; };
  auto two = [] { return 2; };
  measure_second_on_host(one, two);
  CHECK(result_of(one) == 1 && result_of(two) == 2);
  measure_second_on_host(five, six);
  CHECK(result_of(five) == 5 && result_of(six) == 6);
}

void unnamed_classes() {
  struct {
    int operator()() const { return 3; }
  } three;
  struct {
    union {
      int value = 4;
      float unused;
    };
    int operator()() const { return value; }
  } four;
  measure_second_on_host(three, four);
  CHECK(result_of(three) == 3 && result_of(four) == 4);
}

int main() {
  lambdas();
  unnamed_classes();
  return finish();
}
