int answer = 42;
#pragma omp declare target(answer)

double sum(int count) {
  double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) thread_limit(96)
  for (int i = 0; i < count; i++) total += answer;
  return total;
}

void serial(void) {
#pragma omp target
  answer++;
}

int main(void) {}
