// The host hands the address from use_device_ptr to a routine that runs on the host.
// expect: device-pointer halo device_address_to_memcpy.cpp:10
#include <cstdio>
#include <cstring>

int main(int count, char **) {
  char *halo = new char[4096](), packet[4096];
#pragma omp target data map(to : halo[0 : 4096]) use_device_ptr(halo)
  {
    std::memcpy(packet, halo, 100 * count);
  }
  std::puts(packet);
}
