// A library maps the program's array and is unloaded, with the names and lines of that mapping.
#include <dlfcn.h>
#include <stdio.h>

#ifdef LIBRARY
void keep(int *kept) {
#pragma omp target enter data map(to : kept[0 : 10])
}
#else
int main(int argc, char **argv) {
  int values[20] = {0};
  void *library = dlopen(argv[1], RTLD_NOW);
  ((void (*)(int *))dlsym(library, "keep"))(values);
  dlclose(library);
  puts("before");
#pragma omp target map(values) // @unloaded
  values[0] = 1;
}
#endif
