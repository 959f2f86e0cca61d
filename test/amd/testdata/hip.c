// As much of HIP as Ferry asks. A stream's work is to set a flag, which it does at the third query.
static int queries, *pending;

void hip_enqueue(int *flag) { pending = flag, queries = 0; }

int hipStreamQuery(void *stream) {
  if (pending && ++queries < 3) return 600;
  if (pending) *pending = 1, pending = 0;
  return 0;
}
