// Critical sections, locks, tasks and memory inside kernels, and the reports of kernels that end early.
#include <assert.h>
#include <stdint.h>

#include "check.h"

static void one_thread_is_in_a_critical_section() {
  int counts[2] = {0};
#pragma omp target parallel num_threads(100)
#pragma omp critical
  counts[0]++;
#pragma omp target
  {
    STAY_GENERIC();
#pragma omp critical(named)
    counts[1]++;
#pragma omp parallel
#pragma omp critical(named)
    counts[1]++;
#pragma omp parallel
#pragma omp masked filter(3)
    counts[1] -= omp_get_num_threads() - omp_get_thread_num();
  }
  CHECK(counts[0] == 100 && counts[1] == 4);
}

// Lanes in lockstep cannot wait for each other, so here those that wait are in different warps.
static void locks_exclude() {
  int counts[3] = {0};
#pragma omp target
  {
    omp_lock_t lock;
    omp_nest_lock_t nested;
    omp_init_lock(&lock), omp_init_nest_lock(&nested);
#pragma omp parallel num_threads(128)
    {
      for (int round = 0; round < 10 && omp_get_thread_num() % 64 == 0; round++) {
        omp_set_lock(&lock), counts[0]++, omp_unset_lock(&lock);
        omp_set_nest_lock(&nested), counts[1] += omp_test_nest_lock(&nested);
        omp_unset_nest_lock(&nested), omp_unset_nest_lock(&nested);
      }
#pragma omp barrier
      if (omp_test_lock(&lock)) counts[2]++;
    }
    omp_destroy_lock(&lock), omp_destroy_nest_lock(&nested);
  }
  CHECK(counts[0] == 20 && counts[1] == 40 && counts[2] == 1);
}

static int fibonacci(int n) {
  int a, b;
  if (n < 2) return n;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b) if (n % 2)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

struct Counted {
  int *ends;
  ~Counted() { ++*ends; }
};

static void tasks_run() {
  int number = 0, chain = 0, parts = 0, finals = 0, ends = 0, each[40] = {0};
#pragma omp target map(tofrom : number, chain, parts, finals, ends)
  {
    number = fibonacci(5);
#pragma omp task depend(out : chain) shared(chain)
    chain = 2;
#pragma omp task depend(inout : chain) shared(chain)
    chain *= 3;
#pragma omp task untied shared(parts)
    {
      parts++;
#pragma omp taskyield
      parts++;
    }
#pragma omp task final(1) shared(finals)
    finals += omp_in_final();
#pragma omp taskwait
    finals += omp_in_final();
    Counted counted = {&ends};
#pragma omp task firstprivate(counted)
    *counted.ends += 10;
#pragma omp taskwait
#pragma omp parallel num_threads(40)
    {
      int own = omp_get_thread_num();
#pragma omp task firstprivate(own)
      each[own] = own;
    }
  }
  CHECK(number == 5 && chain == 6 && parts == 2 && finals == 1 && ends == 12);
  for (int i = 0; i < 40; i++) CHECK(each[i] == i);
}

static void task_loops_split_as_asked() {
  int tasks = 0, sum = 0, last = 0;
#pragma omp target map(tofrom : tasks, sum, last)
  {
    int is_first = 1;
#pragma omp taskloop num_tasks(4) firstprivate(is_first) shared(tasks) lastprivate(last)
    for (int i = 0; i < 30; i += 3) tasks += is_first, is_first = 0, last = i;
#pragma omp taskloop grainsize(7) reduction(+ : sum)
    for (int i = 0; i < 30; i++) sum += i;
  }
  CHECK(tasks == 4 && sum == 435 && last == 27);
}

// prints: 7 -3000000000 ff|  2.50|x|ab|text|  42|100%
// prints: thread 0 of many
// prints: thread 1099 of many
static void kernels_print() {
#pragma omp target
  {
    char letters[] = {'a', 'b', 'c', 0};
    printf("%d %ld %x|%6.2f|%c|%.2s|%s|%4u|100%%\n", 7, -3000000000L, 255, 2.5f, 'x', letters, "text", 42);
  }
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 1100; i++) printf("thread %d of many\n", i);
}

static void memory_is_given_and_used_again() {
  int right = 0;
#pragma omp target parallel num_threads(70) reduction(+ : right)
  for (int round = 0; round < 6; round++) { // more than the heap holds, unless what is freed is used again
    volatile char *bytes = (char *)malloc(30000);
    bytes[0] = bytes[29999] = omp_get_thread_num();
#pragma omp barrier
    right += bytes[0] == omp_get_thread_num() && bytes[29999] == bytes[0];
    free((void *)bytes);
  }
  CHECK(right == 6 * 70);
#pragma omp target map(from : right)
  {
    omp_alloctrait_t trait = {omp_atk_alignment, 256};
    omp_allocator_handle_t aligned = omp_init_allocator(omp_default_mem_space, 1, &trait);
    int *numbers = (int *)omp_calloc(10, sizeof(int), aligned);
    right = (uintptr_t)numbers % 256 == 0 && numbers[9] == 0;
    numbers[9] = 7;
    numbers = (int *)omp_realloc(numbers, 400, aligned, aligned);
    void *volatile too_much = malloc(1L << 40);
    right += numbers[9] == 7 && too_much == NULL;
    omp_free(numbers, aligned), omp_destroy_allocator(aligned);
  }
  CHECK(right == 2);
}

#if defined(__NVPTX__) || defined(__AMDGCN__)
enum { VAST = 77 << 20 };
#else
enum { VAST = 1024 }; // the host has a copy of the region too
#endif

static void fail(const char *how) {
  int chosen = 77;
  if (strcmp(how, "assertion") == 0) {
    // fails assertion: kernel-fault: the kernel at NEXT
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 200; i++) assert(i < chosen); // fails assertion: HERE: it failed an assertion: i < chosen
  }
  if (strcmp(how, "stack") == 0) {
    // fails stack: the kernel at NEXT
#pragma omp target
    {
      STAY_GENERIC();
      char vast[VAST];       // fails stack: ran out of shared stack
#pragma omp parallel           // fails stack: needs 77.0 MiB
      vast[omp_get_thread_num()] = 1;
      chosen = vast[1];
    }
  }
}

int main(int count, char **arguments) {
  if (count > 1) fail(arguments[1]);
  one_thread_is_in_a_critical_section();
  locks_exclude();
  tasks_run();
  task_loops_split_as_asked();
  kernels_print();
  memory_is_given_and_used_again();
  return finish();
}
