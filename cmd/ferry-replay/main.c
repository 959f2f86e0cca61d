// Stands in for the recorded program, so that tools see an ordinary process with Ferry's runtime in it.
#include <stdio.h>

int __ferry_replay(const char *options);

int main(int count, char **arguments) {
  if (count == 2) return __ferry_replay(arguments[1]);
  fputs("ferry-replay is a part of Ferry; use `ferry replay`\n", stderr);
  return 2;
}
