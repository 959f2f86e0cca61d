// What every call goes through: the settings, the lock, the log and injected errors.
#pragma once
#include <cuda.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

// Programs call the driver from their own exit handlers, so nothing here has a destructor.
#define FOREVER [[clang::no_destroy]] static

struct CUctx_st {
  int ordinal, capability;
  bool retained;
  size_t used;
  CUresult failure; // once set, the context does no more work
};

enum { MAX_GPUS = 8, MAX_THREADS = 1024, UNITS = 4, MISUSE_STATUS = 99 };

FOREVER std::mutex lock;
static CUctx_st gpus[MAX_GPUS];
static int gpu_count;
static CUresult driver_state = CUDA_ERROR_NOT_INITIALIZED;
static thread_local CUcontext current;

static const char *setting(const char *name, const char *otherwise) {
  const char *value = getenv(name);
  return value && *value ? value : otherwise;
}

static long number_setting(const char *name, long otherwise) {
  const char *value = setting(name, nullptr);
  return value ? atol(value) : otherwise;
}

// A real driver may let a wrong call pass, or fail much later. This one ends the program.
[[gnu::format(printf, 2, 3)]] static void require(bool holds, const char *format, ...) {
  if (holds) return;
  va_list arguments;
  va_start(arguments, format);
  dprintf(STDERR_FILENO, "stand-in libcuda: misuse: ");
  vdprintf(STDERR_FILENO, format, arguments);
  dprintf(STDERR_FILENO, "\n");
  _exit(MISUSE_STATUS);
}

static void record(const char *call, const std::string &details) {
  static int log = open(setting("STANDIN_LOG", ""), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  if (log >= 0) dprintf(log, "%s %d %s\n", call, current ? current->ordinal : -1, details.c_str());
}

// An error that a kernel raised, or that a poll reports, ends its context.
static bool is_sticky(const char *call, CUresult error) {
  return strstr(call, "Query") || (error >= CUDA_ERROR_ILLEGAL_ADDRESS && error <= CUDA_ERROR_LAUNCH_FAILED);
}

// STANDIN_FAIL is NAME, for every call of a function, or NAME:N, for its Nth.
static CUresult injected(const char *call) {
  FOREVER std::string wanted = setting("STANDIN_FAIL", "");
  static long calls;
  size_t colon = wanted.find(':');
  if (wanted.compare(0, colon, call) != 0) return CUDA_SUCCESS;
  if (colon != std::string::npos && ++calls != atol(&wanted[colon + 1])) return CUDA_SUCCESS;
  auto error = CUresult(number_setting("STANDIN_ERROR", CUDA_ERROR_UNKNOWN));
  if (current && is_sticky(call, error)) current->failure = error;
  return error;
}

static CUresult admit(const char *call, const std::string &details = "") {
  record(call, details);
  return injected(call);
}

static CUresult context_state(const char *call) {
  require(driver_state != CUDA_ERROR_NOT_INITIALIZED, "%s before cuInit", call);
  require(current, "%s with no current context", call);
  return driver_state ? driver_state : current->failure;
}

template <class... Numbers> static std::string words(Numbers... numbers) {
  std::string text;
  ((text += std::to_string(numbers) + " "), ...);
  return text;
}

#define TRY(result)                                                                                \
  if (CUresult error = (result)) return error

// These begin each function that needs no context, and each one that needs one.
#define ENTER_DRIVER()                                                                             \
  std::unique_lock held(lock);                                                                     \
  require(driver_state != CUDA_ERROR_NOT_INITIALIZED, "%s before cuInit", __func__);               \
  TRY(driver_state);                                                                               \
  TRY(admit(__func__))

#define ENTER_CONTEXT(...)                                                                         \
  std::unique_lock held(lock);                                                                     \
  TRY(context_state(__func__));                                                                    \
  TRY(admit(__func__, ##__VA_ARGS__))

// Handles is the live objects of one type. Each belongs to the context that made it.
template <class T> struct Handles {
  std::set<T *> live;

  T *add() {
    T *object = new T();
    object->context = current;
    live.insert(object);
    return object;
  }

  void check(T *object, const char *call) {
    require(live.count(object), "%s: %p is not a live handle", call, (void *)object);
    require(object->context == current, "%s: the handle is GPU %d's, and GPU %d is current", call,
            object->context->ordinal, current->ordinal);
  }
};
