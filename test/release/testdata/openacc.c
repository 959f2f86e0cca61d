#include <openacc.h>
#include <stdio.h>

int main(void) {
  int on_device = 0;
#pragma acc serial copyout(on_device)
  on_device = acc_on_device(acc_device_not_host);
  puts(on_device ? "ok" : "wrong");
}
