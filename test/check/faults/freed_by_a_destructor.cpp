// A copy of an owning class frees the memory that the original goes on using.
// expect: use-after-free omp_target_alloc freed_by_a_destructor.cpp:18 freed_by_a_destructor.cpp:8
#include <omp.h>

struct Buffer {
  float *data = static_cast<float *>(omp_target_alloc(4096, 0));
  ~Buffer() {
    omp_target_free(data, 0);
    data = nullptr;
  }
};

int main() {
  Buffer *kept = new Buffer;
  { Buffer copy = *kept; }
  float *data = kept->data;

#pragma omp target is_device_ptr(data)
  data[7] = 1;
}
