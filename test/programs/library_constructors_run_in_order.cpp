// On the device too, a library's objects are constructed before those of the program that uses
// them, and a virtual function or a table of pointers leads to the library's device code.
// test-linked: LIBRARY
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include "expect.h"

#pragma omp begin declare target
struct Counter {
  int count;
  Counter();
  virtual int next();
};
extern Counter counter;
int on_host();
#ifdef LIBRARY
Counter::Counter() : count(omp_is_initial_device() ? 1000 : 10) {}
int Counter::next() { return count++; }
Counter counter;
int on_host() { return omp_is_initial_device(); }
#else
struct Ticket {
  int number = counter.next();
} ticket;
int (*routines[])() = {on_host};
int *count = &counter.count;
#endif
#pragma omp end declare target

#ifndef LIBRARY
int main() {
  int first, second, there, left;
#pragma omp target map(from : first, second, there, left)
  {
    Counter *volatile any = &counter;
    first = ticket.number, second = any->next(), there = routines[0](), left = *count;
  }
  EXPECT(first == 10 && second == 11 && there == 0 && left == 12);
  EXPECT(ticket.number == 1000 && counter.count == 1001);
  return passed();
}
#endif
