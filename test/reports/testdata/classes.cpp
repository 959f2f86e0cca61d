// Kernels that follow host addresses inside C++ objects.
#include <array>
#include <iostream>
#include <memory>
#include <vector>

#include "cases.h"

namespace heat {
struct Empty {};

template <class T> struct Storage : Empty {
  T padding[3];
  T *values = new T[10];
};

template <class T> struct Solver : Storage<T> {
  void step() {
#pragma omp target map(to : this[0 : 1]) // @method
    this->values[1] = 1;
  }
};

// Both instances have one size and one line, so only the caller tells them apart.
template <class Pair> __attribute__((noinline)) void fill(Pair &pair) {
#pragma omp target map(to : pair) // @instance
  pair.set();
}
} // namespace heat

static void method() { heat::Solver<double>().step(); }

struct Harmless {
  long first = 0, second = 0;
  void set() { first = 1; }
};

struct Harmful {
  long count = 0;
  int *slots = new int[4];
  void set() { slots[0] = 1; }
  void offload() {
#pragma omp target map(to : count, slots) // @implicit_this
    slots[0] = count;
  }
};

static void implicit_this() { Harmful().offload(); }

struct Shape {
  int sides = 0;
  virtual void grow() { sides++; }
};

static void virtual_call() {
  Shape *shape = new Shape;
#pragma omp target map(shape[0 : 1]) // @virtual_call
  shape->grow();
}

static void instance() {
  Harmless harmless;
  Harmful harmful;
  heat::fill(harmless);
  heat::fill(harmful);
}

struct Particles {
  int count = 0;
  std::array<std::vector<float>, 3> position;
};

static void vector() {
  Particles particles;
  particles.position[1].resize(10);
#pragma omp target map(to : particles) // @vector
  particles.position[1][2] = 1; // @vector_access
}

struct Model {
  int *first = nullptr;
  std::unique_ptr<Harmless> state{new Harmless};
};

static void owner() {
  Model *model = new Model;
#pragma omp target map(to : model[0 : 1]) // @owner
  model->state->first = 1;
}

template <class Body> void each(Body body) {
  struct {
    Body body;
  } closure{body};
#pragma omp target map(to : closure) // @lambda
  closure.body(1);
}

static void lambda() {
  int *hits = new int[4];
  each([=](int i) { hits[i] = 1; });
}

static void captured_reference() {
  int total = 0;
  auto add = [&](int i) { total += i; };
#pragma omp target
  add(1);
}

static void streams() {
  std::ios::sync_with_stdio(false);
  std::cout << "from cout\n";
  fputs("logged\n", fopen("log.txt", "w"));
  vector();
}

struct Sampler {
  double *samples = new double[4](), weight = 2;

  void apply() {
    auto weighted = [this](int i) { samples[i] *= weight; };
#pragma omp target map(samples[0 : 4]) // @part_of_this
    weighted(1);
  }
};

static void part_of_this() { Sampler().apply(); }

int main(int argc, char **argv) {
  CASE(method);
  CASE(implicit_this);
  CASE(virtual_call);
  CASE(instance);
  CASE(vector);
  CASE(owner);
  CASE(lambda);
  CASE(captured_reference);
  CASE(part_of_this);
  CASE(streams);
  return 2;
}
