// Gang routines that are defined in another file.
#pragma acc routine gang
void bump_elsewhere(int *cells, int n);

struct Elsewhere {
#pragma acc routine gang
  void operator()(int *cells, int n) const;
};
