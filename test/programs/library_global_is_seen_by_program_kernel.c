// A kernel of the program uses the device's copy of a variable, and the device's version of a
// function, that a shared library declares target. Each device has its own.
// test-linked: LIBRARY
// test-copies: 2
// test-devices: cpu, isolated (device code for a GPU cannot be linked to another library)
#include "expect.h"

#pragma omp begin declare target
extern int gain, table[4];
int amplify(int);
int device_number(void);
#pragma omp end declare target

#ifdef LIBRARY
#pragma omp begin declare target
int gain = 2, table[4] = {1, 2, 3, 4};
int amplify(int x) { return omp_is_initial_device() ? -1 : x * gain; }
int device_number(void) { return omp_get_device_num(); }
#pragma omp end declare target
#else
int main(void) {
  for (int device = 0; device < 2; device++) {
    gain = 5 + device;
#pragma omp target update to(gain) device(device)
  }
  gain = table[2] = 1000;
  for (int device = 0; device < 2; device++) {
    int direct, called, through_pointer, number;
#pragma omp target map(from : direct, called, through_pointer, number) device(device)
    {
      int (*volatile pointer)(int) = amplify;
      direct = gain, called = amplify(3), number = device_number();
      gain = table[2]++;
      through_pointer = pointer(7);
    }
    EXPECT(direct == 5 + device && called == 3 * direct && through_pointer == 21 && number == device);
    EXPECT(gain == 1000 && table[2] == 1000);
  }
#pragma omp target update from(gain, table) device(1)
  EXPECT(gain == 3 && table[2] == 4);
  return passed();
}
#endif
