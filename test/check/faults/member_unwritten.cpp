// One member of each element is never written. It is no larger than the padding beside it.
// expect: uninitialized particles[0].charge member_unwritten.cpp:12
struct Particle {
  double mass;
  short kind;
  int charge;
};

int main() {
  Particle particles[32];

#pragma omp target map(from : particles)
  for (auto &particle : particles) particle.mass = 1, particle.kind = 2;
}
