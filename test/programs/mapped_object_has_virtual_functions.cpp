// An object that was made on the host points to the host's virtual table, and still calls the device's functions.
// test-clang: 23 (earlier ones call through the host's table)
// test-flags: -Wno-openmp-mapping -fno-rtti
#include "expect.h"

#pragma omp begin declare target
struct Shape {
  int side = 3;
  virtual int corners() { return 0; }
  virtual int is_on_host() { return omp_is_initial_device(); }
};
struct Solid {
  virtual int faces() { return 1; }
};
struct Cube : Shape, Solid {
  int corners() override { return 8 * side; }
  int faces() override { return 6 + omp_is_initial_device(); }
};
#pragma omp end declare target

int main() {
  Cube cube;
  int corners = 0, faces = 0, on_host = 1, own = 0;
#pragma omp target map(cube, corners, faces, on_host, own)
  {
    Shape *volatile shape = &cube;
    Solid *volatile solid = &cube;
    corners = shape->corners(), on_host = shape->is_on_host(), faces = solid->faces();
    Cube local;
    solid = &local;
    own = solid->faces();
  }
  EXPECT(corners == 24 && faces == 6 && !on_host && own == 6);
  return passed();
}
