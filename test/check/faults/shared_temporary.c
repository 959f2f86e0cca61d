// The temporary is not private.
// expect: race private(flux) shared_temporary.c:11
double in[256], out[256];

int main(void) {
  for (int i = 0; i < 256; i++) in[i] = i;
#pragma omp target map(to : in) map(from : out)
  {
    double flux;
#pragma omp parallel for
    for (int i = 0; i < 256; i++) flux = 2 * in[i], out[i] = flux + 1;
    out[0] = flux; // or LLVM would take the stores out
  }
}
