// Prints the current device, then moves between all devices and the host.
#include "check.h"

static int runs_on(acc_device_t type) {
  int there = 0;
#pragma acc serial copyout(there)
  there = acc_on_device(type);
  return there;
}

int main(void) {
  const acc_device_t type = acc_get_device_type();
  const int count = acc_get_num_devices(type);
  int a[4];
  printf("type %d, device %d of %d\n", type, acc_get_device_num(type), count);
  CHECK(runs_on(type) && acc_get_property_string(0, type, acc_property_name));
  if (type == acc_device_host)
    return 0;

#pragma acc init
  for (int n = 0; n < count; n++) {
#pragma acc set device_num(n)
    CHECK(acc_get_device_num(type) == n && !acc_is_present(a, sizeof a));
#pragma acc enter data create(a)
  }
  acc_set_device_type(acc_device_host);
  CHECK(runs_on(acc_device_host) && acc_deviceptr(a) == a);
  acc_set_device_type(type);
  CHECK(acc_is_present(a, sizeof a));
#pragma acc shutdown
  CHECK(!acc_is_present(a, sizeof a));
  return finish();
}
