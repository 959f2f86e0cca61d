// Each program here holds several faults, and its argument chooses one. A comment of the form
// "@name" marks a line, which the tests call {name}.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A case whose kernel must fault says so if it went on, or ran on the host.
#define CASE(name)                                                                                 \
  if (!strcmp(argv[1], #name)) return printf("before\n"), name(), printf("after\n"), 0
