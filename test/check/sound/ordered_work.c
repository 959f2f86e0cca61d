// Tasks and threads that are ordered in each way that OpenMP has.
#include <omp.h>
#include <stdio.h>

enum { N = 64 };
static int a[N], b[N], c[N], failures;
#define EXPECT(condition) ((condition) || (failures++, printf("line %d: %s\n", __LINE__, #condition)))

static void add(int *to, const int *from) {
#pragma omp target nowait depend(inout : to[0]) depend(in : from[0]) map(tofrom : to[0 : N]) map(to : from[0 : N])
  for (int i = 0; i < N; i++) to[i] += from[i] + !omp_is_initial_device();
}

static void tasks(void) {
  add(b, a), add(c, a), add(a, b), add(a, c);
#pragma omp taskwait depend(in : a[0])
  EXPECT(a[3] == 4 && b[3] == 1);
  add(b, a);
#pragma omp task depend(in : b[0])
  EXPECT(b[3] == 6);
  add(c, b);
#pragma omp taskwait
#pragma omp taskgroup
  add(a, c);
  EXPECT(a[3] == 13);
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    add(b, c);
    EXPECT(b[3] == 15);
#pragma omp barrier
#pragma omp master
    add(c, b);
  }
  EXPECT(c[3] == 24);
}

static void threads(void) {
  int seen[2] = {0};
#pragma omp target data map(to : a)
#pragma omp parallel num_threads(2)
  {
    int me = omp_get_thread_num();
    a[me] = 50 + me;
#pragma omp target update to(a[me])
#pragma omp barrier
#pragma omp target map(from : seen[me])
    seen[me] = a[1 - me];
#pragma omp barrier
#pragma omp critical
    {
#pragma omp target
      a[5] += 1;
    }
  }
  EXPECT(seen[0] == 51 && seen[1] == 50);
}

int main(void) {
  tasks(), threads();
  puts(failures ? "wrong" : "ok");
}
