// The CUDA driver is opened at run time, so Ferry builds without its SDK.
#pragma once
#include <stdint.h>

// Every driver function that Ferry calls takes at most eleven integers or pointers.
typedef struct {
  uintptr_t words[11];
} cuda_arguments;

// cuda_call makes the context current, unless it is 0, and calls the function. A goroutine can
// change threads between two calls into C, and the program may have set a context of its own.
static inline int cuda_call(uintptr_t set_context, uintptr_t context, uintptr_t function, cuda_arguments arguments) {
  typedef uintptr_t w;
  int status = context ? ((int (*)(w))set_context)(context) : 0;
  w *a = arguments.words;
  return status ? status
                : ((int (*)(w, w, w, w, w, w, w, w, w, w, w))function)(a[0], a[1], a[2], a[3], a[4], a[5],
                                                                       a[6], a[7], a[8], a[9], a[10]);
}
