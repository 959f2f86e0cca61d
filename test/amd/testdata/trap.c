int main(void) {
#pragma omp target
  __builtin_trap();
  return 0;
}
