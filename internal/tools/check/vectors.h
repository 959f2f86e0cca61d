// For the slow paths of probes, which must leave the vector registers as they were.
#pragma once
#include <stdint.h>

__attribute__((target("general-regs-only"), noinline, unused)) static void keeping_vectors(void routine(void *), void *argument) {
  enum { ROOM = 3 << 10, HEADER = 512, X87_TO_AVX512 = 0xff };
  _Alignas(64) volatile uint64_t saved[ROOM / 8];
  for (int i = 0; i < 8; i++) saved[HEADER / 8 + i] = 0;
  __asm__ volatile("xsave %0" : "+m"(saved) : "a"(X87_TO_AVX512), "d"(0));
  routine(argument);
  __asm__ volatile("xrstor %0" : : "m"(saved), "a"(X87_TO_AVX512), "d"(0) : "memory");
}
