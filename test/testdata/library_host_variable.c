// The program declares a variable target, but the library that defines it does not.
#ifdef LIBRARY
int gain = 2;
#else
#pragma omp begin declare target
extern int gain;
#pragma omp end declare target

int main(void) {
#pragma omp target
  gain++;
}
#endif
