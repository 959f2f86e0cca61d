// The program's side of protocol.h.
#pragma once
#include <stdbool.h>

#include "protocol.h"

typedef enum { WORKER_ANSWERED, WORKER_PRINTED, WORKER_BUSY } worker_state;

void isolated_prepare(worker_channel *);
// isolated_step sends the channel's request if asked to, and waits a few milliseconds for the answer.
// WORKER_PRINTED is an answer that comes with output.
worker_state isolated_step(worker_channel *, bool send);
// isolated_forward copies what is in a pipe to a standard stream. It returns false when the worker has closed its end.
bool isolated_forward(int pipe, int stream);

// isolated_library returns the path of the loaded library with that file name, or null.
const char *isolated_library(const char *name);
// isolated_own_path returns the path of the library that holds this code, or "" in a program.
const char *isolated_own_path(void);
