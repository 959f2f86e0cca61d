// A kernel and the library's functions that it calls see each other's changes to an inline variable at once.
// test-linked: LIBRARY
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include "expect.h"

#pragma omp begin declare target
inline int level = 1;
template <class T> struct Tally {
  static inline T total = 0;
};
inline int next_ticket() { // the host's code has no use for it
  static int last;
  return ++last;
}
int doubled_level();
int ticket_in_library();
void count();
#ifdef LIBRARY
int ticket_in_library() { return omp_is_initial_device() ? -1 : next_ticket(); }
int doubled_level() { return level *= 2; }
void count() {
#pragma omp atomic
  Tally<long>::total++;
}
#endif
#pragma omp end declare target

#ifndef LIBRARY
int main() {
  int theirs, mine, ticket;
  long counted;
#pragma omp target map(from : theirs, mine, ticket, counted)
  {
    level = 7, theirs = doubled_level(), mine = level;
    next_ticket(), ticket = ticket_in_library();
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 1000; i++) {
      count();
#pragma omp atomic
      Tally<long>::total++;
    }
    counted = Tally<long>::total;
  }
  EXPECT(theirs == 14 && mine == 14 && ticket == 2 && counted == 2000 && level == 1);
  return passed();
}
#endif
