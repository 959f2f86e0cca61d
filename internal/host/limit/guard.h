#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

// limit_end reports that the system refused something, and ends the process.
_Noreturn void limit_end(const char *what, int error);

// limit_before_end, if the process defines it, is called before that report.
void limit_before_end(void) __attribute__((weak));

// limit_start_team_thread is pthread_create for libomp, which would abort and name no limit.
typeof(pthread_create) limit_start_team_thread;

// limit_malloc_for_libomp is malloc for libomp, whose own report of a refusal needs memory, and so recurses without end.
void *limit_malloc_for_libomp(size_t size);

// limit_has_started reports whether a thread was started for this binary or for libomp.
bool limit_has_started(int thread_id);

// limit_try_malloc is the malloc that may return null.
void *limit_try_malloc(size_t size);

// limit_hold tells LeakSanitizer, which does not search Go's memory, that a block of malloc's is in use.
void limit_hold(void *block);
