// One kernel changes the same element in the program's and the library's copy of an inline array.
#pragma omp begin declare target
inline int levels[100];
void raise_level(int at);
#ifdef LIBRARY
void raise_level(int at) { levels[at]++; }
#endif
#pragma omp end declare target

#ifndef LIBRARY
int main() {
#pragma omp target
  levels[1]++, raise_level(1);
}
#endif
