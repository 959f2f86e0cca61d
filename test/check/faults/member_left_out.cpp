// Only some members of a struct are mapped, and a called function reads the next one.
// expect: out-of-bounds box.depth member_left_out.cpp:13 member_left_out.cpp:7
struct Box {
  double width, height, depth;
};

[[gnu::noinline]] double volume(const Box *box) { return box->width * box->height * box->depth; }

int main() {
  Box box{1, 2, 3};
  double result;

#pragma omp target map(to : box.width, box.height) map(from : result)
  result = volume(&box);
  return 0;
}
