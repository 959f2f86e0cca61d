// A loop's bounds are evaluated where the loop runs.
#include "check.h"

struct list {
  int *size;
};

static int last_of(const int *limits) { return limits[1] - 1; }

static void through_device_pointers(void) {
  int host[3] = {2, 50, 3}, count = 0, *limits = acc_copyin(host, sizeof host);
  struct list list = {limits + 1};
#pragma acc parallel loop reduction(+ : count) deviceptr(limits)
  for (int i = *limits; i < limits[1]; i += limits[2])
    count++;
  CHECK(count == 16);
#pragma acc parallel reduction(+ : count) deviceptr(limits)
  {
#pragma acc loop gang
    for (long i = last_of(limits); 0 <= i; i--)
      count++;
  }
  CHECK(count == 66);
#pragma acc parallel loop collapse(2) reduction(+ : count) copyin(list)
  for (int i = 0; i < 2; i++)
    for (int j = 1; j <= *list.size; j++)
      count++;
  CHECK(count == 166);
#pragma acc parallel loop collapse(2) reduction(+ : count) deviceptr(limits)
  for (int i = 0; i < limits[2]; i++)
    for (int j = i; j < limits[0] + 1; j++)
      count++;
  CHECK(count == 172);
#pragma acc kernels deviceptr(limits)
  for (int i = 0; i < limits[1]; i++)
    count++;
  CHECK(count == 222);
#pragma acc parallel loop reduction(+ : count) deviceptr(limits)
  for (int *p = limits; p < limits + limits[0]; p++)
    count += *p;
  CHECK(count == 274);
  acc_delete(host, sizeof host);
}

static void changed_on_the_device(void) {
  int n = 0, parts = 0, sizes[1] = {0}, count = 0;
#pragma acc data copyin(n, parts, sizes)
  {
#pragma acc serial
    n = 60, parts = 3, sizes[0] = 7;
#pragma acc parallel loop reduction(+ : count)
    for (int i = 0; i < n; i++)
      count++;
#pragma acc parallel loop reduction(+ : count)
    for (int i = 0; i < n / parts; i++)
      count++;
#pragma acc kernels
    for (int step = 0; step < parts; step++)
      for (int i = 0; i < sizes[0]; i++)
        count++;
  }
  CHECK(count == 101 && n == 0);
}

static void on_the_host(const int *limit) {
  int count = 0;
#pragma acc parallel loop reduction(+ : count) if (!limit)
  for (int i = 0; i < *limit; i++)
    count++;
  CHECK(count == *limit);
}

int main(void) {
  enum { HOST = acc_on_device(acc_device_host) };
  acc_device_t types[] = {acc_device_host, acc_device_not_host}, *type = types;
  CHECK(HOST && acc_on_device(*type++) && !acc_on_device(*type));
  through_device_pointers();
  changed_on_the_device();
  on_the_host(&(int){9});
  return finish();
}
