// The driver, as a library of the program's would reach it.
#pragma once
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define SYMBOL_OF(name) #name
#define DRIVER(name, ...) succeed(#name, ((typeof(name) *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), SYMBOL_OF(name)))(__VA_ARGS__))

static inline void succeed(const char *call, CUresult result) {
  if (result) printf("%s failed with %d\n", call, result), exit(1);
}
