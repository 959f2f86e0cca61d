#include <openacc.h>
#include <stdio.h>

void hip_enqueue(int *flag);

int main(void) {
  int flag = 0, seen = 0, waited = 0, stream;
  if (!acc_set_hip_stream(1, &stream) || acc_get_hip_stream(1) != &stream || acc_get_cuda_stream(1)) return 1;
  hip_enqueue(&flag);
#pragma acc serial async(1) copyin(flag) copyout(seen)
  seen = flag && acc_on_device(acc_device_radeon);
  hip_enqueue(&waited);
  acc_wait(1);
  puts(seen && waited && *(int *)acc_get_current_hip_device() == 0 ? "ok" : "wrong");
}
