// The host uses memory that once lacked a result, or lies beside such memory, in ways that are right.
#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <omp.h>
#include <sys/stat.h>
#include <unistd.h>

static int failures;
#define EXPECT(condition) (failures += !(condition) && printf("line %d: %s\n", __LINE__, #condition))

[[gnu::noinline]] static int use_as_scratch(int *work, int n) {
  int sum = 0;
#pragma omp target map(to : work[0 : n]) map(tofrom : sum)
  {
    for (int i = 0; i < n; i++) work[i] = i + 1;
    for (int i = 0; i < n; i++) sum += work[n - 1 - i] * !omp_is_initial_device();
  }
  return sum;
}

[[gnu::noinline]] static void scratch_on_the_stack() {
  int work[512] = {0};
  EXPECT(use_as_scratch(work, 512) == 512 * 513 / 2);
}

// The system writes zeros where the scratch was, and no probe sees that.
[[gnu::noinline]] static void reuse_the_stack() {
  struct stat all[12];
  for (struct stat &one : all) EXPECT(stat("/dev/null", &one) == 0 && one.st_size == 0 && one.st_blocks == 0);
}

static void scratch_on_the_heap() {
  for (int round = 0; round < 3; round++) {
    int *work = (int *)calloc(100, sizeof *work);
    EXPECT(std::count(work, work + 100, 0) == 100 && use_as_scratch(work, 100) == 5050 && use_as_scratch(work, 100) == 5050);
    free(work);
  }
}

static void overwritten_before_it_is_read() {
  static int work[100];
  use_as_scratch(work, 100), std::fill(work, work + 100, 0);
  EXPECT(std::count(work, work + 100, 0) == 100);
  use_as_scratch(work, 100);
  EXPECT(read(open("/dev/zero", O_RDONLY), work, sizeof work) == sizeof work && std::count(work, work + 100, 0) == 100);
  use_as_scratch(work, 100), snprintf((char *)work, 8, "%d", 1234567);
  EXPECT(*(volatile char *)work == '1');
}

static void neighbours() {
  static struct {
    char before, changed, after;
    short kept;
  } packed = {1, 2, 3, 4};
#pragma omp target data map(tofrom : packed)
  {
#pragma omp target
    packed.changed = 9, packed.kept = 4;
    volatile auto *same = &packed;
    EXPECT(same->before == 1 && same->after == 3 && same->kept == 4 && write(open("/dev/null", O_WRONLY), &packed.after, 1) == 1);
  }
  EXPECT(packed.changed == 9);
}

static void jumps() {
  static jmp_buf place;
  volatile int turns = 0;
  if (setjmp(place) < 3) longjmp(place, turns = turns + 1);
  EXPECT(turns == 3);
}

int main() {
  scratch_on_the_stack(), reuse_the_stack(), scratch_on_the_heap(), overwritten_before_it_is_read(), neighbours(), jumps();
  puts(failures ? "wrong" : "ok");
}
