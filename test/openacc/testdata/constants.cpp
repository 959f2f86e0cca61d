// Constant data is not copied back, what only looks constant is, and acc_on_device is a constant.
#include "check.h"
#include <vector>

namespace tables {
static const int weight[4] = {1, 2, 3, 4};
}
struct Point {
  double x, y;
};
constexpr Point corners[2] = {{1, 2}, {3, 4}};

struct Counted {
  mutable int reads;
};

static void tables_are_read() {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 4; i++)
    sum += tables::weight[i] + corners[i % 2].y;
#pragma acc data copy(corners[1:1])
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 1; i < 2; i++)
    sum += corners[i].x;
  CHECK(sum == 25);
}

static void views_and_mutable_members_come_back(const Point &view, Point &point) {
  const Counted counted{0};
#pragma acc data copy(view)
#pragma acc kernels
  {
    point.x = 5;
    counted.reads++;
  }
  CHECK(view.x == 5 && counted.reads == 1);
}

template <class T> T by_place(T on_host, T on_device) {
  T results[8];
#pragma acc parallel loop copyout(results)
  for (int i = 0; i < 8; i++) {
    if constexpr (acc_on_device(acc_device_host))
      results[i] = 2 * on_host;
    else
      results[i] = on_device;
  }
  return results[7];
}

struct Span {
  int *limits;
  int size() const { return *limits; }
};

template <class T> int count_to(T span, std::vector<int> &values) {
  int count = 0;
#pragma acc parallel loop reduction(+ : count)
  for (auto i = 1; i <= span.size(); i++)
    count++;
#pragma acc parallel loop reduction(+ : count) self
  for (auto value = values.begin(); value < values.end(); ++value)
    count += *value;
  return count;
}

int main() {
  tables_are_read();
  Point point{};
  views_and_mutable_members_come_back(point, point);
  CHECK(by_place(3, 4) == 4);
  static_assert(acc_on_device(acc_device_host) != acc_on_device(4), "exactly one holds");

  int limit = 30;
  std::vector<int> values(4, 2);
  CHECK(count_to(Span{static_cast<int *>(acc_copyin(&limit, sizeof limit))}, values) == 38);
  return finish();
}
