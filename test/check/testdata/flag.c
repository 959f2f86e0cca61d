// The first thread waits for the second, with atomics that are plain loads and stores on x86-64.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int message = 0, ready = 0, received = 0;
#pragma omp target parallel num_threads(2) map(tofrom : message, ready, received)
  if (omp_get_thread_num() == 1) {
    message = 42;
#pragma omp atomic write release
    ready = 1;
  } else {
    for (int seen = 0; !seen;) {
#pragma omp atomic read acquire
      seen = ready;
    }
    received = message * !omp_is_initial_device();
  }
  puts(received == 42 ? "ok" : "wrong");
}
