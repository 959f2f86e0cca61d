// An error, a finding to suppress and a note, for ferry check.
static int values[8], scratch[8], kept[8];

int main(int argc, char **argv) {
#pragma omp target map(tofrom : values[0:4])
  values[3 + argc] = 1;
#pragma omp target map(to : scratch)
  scratch[0] = 1;
#pragma omp target enter data map(to : kept)
}
