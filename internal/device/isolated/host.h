// The program's side of protocol.h.
#pragma once
#include <stdbool.h>

#include "protocol.h"

typedef enum { WORKER_ANSWERED, WORKER_BUSY, WORKER_GONE } worker_state;

void isolated_prepare(worker_channel *);
// isolated_step sends the channel's request if asked to, waits a few milliseconds for the answer, and
// passes on what the worker has written to the two pipes.
worker_state isolated_step(worker_channel *, bool send, int output, int errors);

// isolated_library returns the path of the loaded library with that file name, or null.
const char *isolated_library(const char *name);
// isolated_own_path returns the path of the library that holds this code, or "" in a program.
const char *isolated_own_path(void);
