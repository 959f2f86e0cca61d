// The kernel has changed its result when it faults. That the result never comes back is no second bug.
// expect: host-pointer first.next fault_after_a_write.c:12
struct node {
  int value;
  struct node *next;
};

int main(void) {
  struct node second = {2}, first = {1, &second};
  volatile int sum = 0;
#pragma omp target map(to : first) map(tofrom : sum)
  for (struct node *n = &first; n; n = n->next) sum += n->value;
  return sum != 3;
}
