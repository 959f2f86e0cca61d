// Holds the emulator's atomics to the host's, in global memory and in LDS. The operations commute.
#include "check.h"
#include <stdint.h>
#include <string.h>

enum { THREADS = 200, SLOTS = 3 };

#define INTEGERS(T) struct { T sum, difference, all, any, parity, least, greatest, product; }
typedef struct {
  INTEGERS(int64_t) i64;
  INTEGERS(uint64_t) u64;
  INTEGERS(int32_t) i32;
  INTEGERS(uint32_t) u32;
  double double_sum, double_greatest;
  float float_sum, float_least;
  uint32_t next_ticket, tickets, last, displaced;
} Totals;

#define RELAXED(operation, place, value) __atomic_##operation(&(place), value, __ATOMIC_RELAXED)
#define UPDATE(s)                                                                                    \
  {                                                                                                  \
    __typeof__(s.sum) value = x, old = RELAXED(fetch_or, s.product, 1);                              \
    RELAXED(fetch_add, s.sum, value), RELAXED(fetch_sub, s.difference, value);                       \
    RELAXED(fetch_and, s.all, ~(1ull << i % 5 * 9)), RELAXED(fetch_or, s.any, 1ull << i % 7 * 6);    \
    RELAXED(fetch_xor, s.parity, value);                                                             \
    RELAXED(fetch_min, s.least, value), RELAXED(fetch_max, s.greatest, value);                       \
    while (!__atomic_compare_exchange_n(&s.product, &old, old * (x | 1), 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {} \
  }

#pragma omp begin declare target
static inline __attribute__((always_inline)) void update(Totals *t, int i) {
  uint64_t x = (i + 1) * 0x9e3779b97f4a7c15;
  UPDATE(t->i64) UPDATE(t->u64) UPDATE(t->i32) UPDATE(t->u32)
  RELAXED(fetch_add, t->double_sum, i), RELAXED(fetch_max, t->double_greatest, i);
  RELAXED(fetch_add, t->float_sum, i), RELAXED(fetch_min, t->float_least, -i);
  RELAXED(fetch_add, t->tickets, RELAXED(fetch_add, t->next_ticket, 3));
  RELAXED(fetch_add, t->displaced, RELAXED(exchange_n, t->last, i));
}
#pragma omp end declare target

// Slot 0 has one address for all lanes, which lets the compiler combine their operands first.
#define UPDATE_SLOTS(totals, i) update(totals, i), update(totals + 1 + i % (SLOTS - 1), i)

static void settle(Totals *totals) {
  for (Totals *t = totals; t < totals + SLOTS; t++) t->displaced += t->last, t->last = 0;
}

int main(void) {
  static Totals global[SLOTS], from_lds[SLOTS], want[SLOTS];
  memset(want, 0x30, sizeof want);
  for (Totals *t = want; t < want + SLOTS; t++) t->double_sum = t->float_sum = 0;
  memcpy(global, want, sizeof want);
  for (int i = 0; i < THREADS; i++) UPDATE_SLOTS(want, i);

#pragma omp target teams num_teams(1) thread_limit(THREADS) map(global, from_lds)
  {
    Totals team[SLOTS]; // the threads share it, so the compiler puts it in LDS
    for (int slot = 0; slot < SLOTS; slot++) team[slot] = global[slot];
#pragma omp parallel for
    for (int i = 0; i < THREADS; i++) UPDATE_SLOTS(global, i), UPDATE_SLOTS(team, i);
    for (int slot = 0; slot < SLOTS; slot++) from_lds[slot] = team[slot];
  }
  settle(want), settle(global), settle(from_lds);
  CHECK(memcmp(global, want, sizeof want) == 0);
  CHECK(memcmp(from_lds, want, sizeof want) == 0);
  puts("ok");
}
