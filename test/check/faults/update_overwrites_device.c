// The update is meant for one member, and also undoes what the kernel did to another.
// expect: stale-data overwrote device's state.steps update_overwrites_device.c:11 update_overwrites_device.c:8

int main(void) {
  struct { double rate; long steps; } state = {1, 0};
#pragma omp target data map(tofrom : state)
  {
#pragma omp target
    state.steps++;
    state.rate = 2;
#pragma omp target update to(state)
  }
  return 0;
}
