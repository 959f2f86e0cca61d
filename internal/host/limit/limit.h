// Names the resource limits behind a failure. It is all inline, since the fronts use it without the core.
#pragma once
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#define LIMIT_FIX "raise the limit in the shell or job that starts the program"

typedef struct {
  char text[256];
} limit_list;

static inline void limit_add(limit_list *list, int resource, char flag, const char *unit, int scale) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY) return;
  size_t used = strlen(list->text);
  snprintf(list->text + used, sizeof list->text - used, "%s`ulimit -%c` is %llu %s", used ? ", and " : "", flag,
           (unsigned long long)limit.rlim_cur / scale, unit);
}

// limit_behind lists the limits that are set and can cause an error. The list may be empty.
static inline limit_list limit_behind(int error) {
  limit_list list = {""};
  if (error == EMFILE) limit_add(&list, RLIMIT_NOFILE, 'n', "open files", 1);
  if (error == EFBIG) limit_add(&list, RLIMIT_FSIZE, 'f', "KiB for a file", 1024);
  if (error == EAGAIN) limit_add(&list, RLIMIT_NPROC, 'u', "processes and threads for the user", 1);
  if (error == EAGAIN || error == ENOMEM) { // a thread whose stack cannot be mapped gives EAGAIN
    limit_add(&list, RLIMIT_AS, 'v', "KiB of addresses", 1024);
    limit_add(&list, RLIMIT_DATA, 'd', "KiB of data", 1024);
  }
  return list;
}

// limit_error_in returns the error that a message tells of, or 0. The loader gives its failures only as text.
static inline int limit_error_in(const char *message) {
  static const struct {
    int error;
    const char *phrase;
  } phrases[] = {
      {EMFILE, "too many open files"},    {EFBIG, "file too large"},         {EAGAIN, "resource temporarily unavailable"},
      {ENOMEM, "cannot allocate memory"}, {ENOMEM, "failed to map segment"}, {ENOMEM, "cannot map zero-fill pages"},
      {ENOMEM, "out of memory"},
  };
  for (size_t i = 0; i < sizeof phrases / sizeof *phrases; i++)
    if (strcasestr(message, phrases[i].phrase) || strcasestr(message, strerror(phrases[i].error))) return phrases[i].error;
  return 0;
}

// limit_report prints the report of a failure that a limit caused. It needs no memory, thread or descriptor.
static inline void limit_report(const char *what, const char *cause, int error) {
  limit_list limits = limit_behind(error);
  fprintf(stderr, "ferry: error: limit: %s: %s\n  %s\n  fix: " LIMIT_FIX "\n", what, cause,
          *limits.text ? limits.text : "no `ulimit` accounts for it, so the limit is the system's or the container's");
}
