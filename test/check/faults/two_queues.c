// Nothing orders the second queue after the first.
// expect: missing-wait first[0] two_queues.c:10 two_queues.c:12 wait(1)
// flags: -fopenacc
int first[64], second[64];

int main(void) {
#pragma acc data create(first) copyout(second)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < 64; i++) first[i] = i;
#pragma acc parallel loop async(2)
    for (int i = 0; i < 64; i++) second[i] = first[i];
#pragma acc wait
  }
}
