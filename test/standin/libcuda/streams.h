// Streams and events. Work is done as late as it may be: when something that follows it is polled.
#pragma once
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <thread>

#include "driver.h"

struct CUstream_st {
  CUcontext context;
  std::deque<std::function<bool()>> work; // each is called until it returns true
  uint64_t done, wanted;                  // how many have ended, and how many somebody has asked about
  uint64_t watched;                       // how many the host may be waiting for without a poll
  bool advancing;

  uint64_t end() const { return done + work.size(); }
};

// A Point is the work that a stream had at some time.
struct Point {
  CUstream stream;
  uint64_t count;

  bool is_passed() const { return !stream || stream->done >= count; }
};

struct CUevent_st {
  CUcontext context;
  Point point;
  std::shared_ptr<std::chrono::steady_clock::time_point> time; // null if it is not timed
};

FOREVER Handles<CUstream_st> streams;
FOREVER Handles<CUevent_st> events;

static bool reach(Point point) {
  if (point.is_passed()) return true;
  CUstream stream = point.stream;
  stream->wanted = std::max(stream->wanted, point.count);
  if (stream->advancing) return false;
  stream->advancing = true;
  for (; stream->done < stream->wanted && !stream->context->failure && stream->work.front()(); stream->done++)
    stream->work.pop_front();
  stream->advancing = false;
  return point.is_passed();
}

static bool is_eager() {
  static bool eager = number_setting("STANDIN_EAGER", 0);
  return eager;
}

static void continue_streams() {
  for (CUstream stream : streams.live) reach({stream, is_eager() ? stream->wanted : stream->watched});
}

static Point enqueue(CUstream stream, std::function<bool()> work) {
  stream->work.push_back(std::move(work));
  Point point = {stream, stream->end()};
  if (is_eager()) reach(point);
  return point;
}

// The first poll never succeeds. Only the one that does counts as a call, so that counts are repeatable.
static CUresult poll(const char *call, Point point) {
  if (!point.is_passed() && point.stream->wanted < point.count) {
    point.stream->wanted = point.count;
    return CUDA_ERROR_NOT_READY;
  }
  return reach(point) ? admit(call) : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  ENTER_CONTEXT();
  require(flags == CU_STREAM_NON_BLOCKING, "a stream that waits for the program's default stream");
  return *stream = streams.add(), CUDA_SUCCESS;
}

static CUstream or_default(CUstream stream) {
  static CUstream defaults[MAX_GPUS];
  if (!stream && !defaults[current->ordinal]) defaults[current->ordinal] = streams.add();
  return stream ? stream : defaults[current->ordinal];
}

// A library's work, for the tests that stand in for one.
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument) {
  ENTER_CONTEXT();
  streams.check(stream = or_default(stream), __func__);
  enqueue(stream, [=] { return function(argument), true; });
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  ENTER_CONTEXT();
  for (bool idle = false; !idle && !current->failure;) {
    idle = true;
    for (CUstream stream : streams.live) idle &= stream->context != current || reach({stream, stream->end()});
    held.unlock(), std::this_thread::yield(), held.lock();
  }
  return current->failure;
}

CUresult cuStreamQuery(CUstream stream) {
  std::unique_lock held(lock);
  TRY(context_state(__func__));
  stream = or_default(stream);
  streams.check(stream, __func__);
  return poll(__func__, {stream, stream->end()});
}

CUresult cuStreamSynchronize(CUstream stream) {
  for (;; std::this_thread::yield())
    if (CUresult result = cuStreamQuery(stream); result != CUDA_ERROR_NOT_READY) return result;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  ENTER_CONTEXT();
  streams.check(stream, __func__);
  events.check(event, __func__);
  require(event->point.stream && flags == 0, "cuStreamWaitEvent: an event that was never recorded, or flags");
  enqueue(stream, [point = event->point] { return reach(point); });
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  ENTER_CONTEXT();
  *event = events.add();
  if (!(flags & CU_EVENT_DISABLE_TIMING)) (*event)->time = std::make_shared<std::chrono::steady_clock::time_point>();
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER_CONTEXT();
  streams.check(stream, __func__);
  events.check(event, __func__);
  if (event->time) event->time = std::make_shared<std::chrono::steady_clock::time_point>();
  event->point = enqueue(stream, [time = event->time] {
    if (time) *time = std::chrono::steady_clock::now();
    return true;
  });
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
  std::unique_lock held(lock);
  TRY(context_state(__func__));
  events.check(event, __func__);
  require(event->point.stream, "cuEventQuery: the event was never recorded");
  return poll(__func__, event->point);
}

CUresult cuEventSynchronize(CUevent event) {
  for (;; std::this_thread::yield())
    if (CUresult result = cuEventQuery(event); result != CUDA_ERROR_NOT_READY) return result;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  ENTER_CONTEXT();
  for (CUevent event : {start, end}) {
    events.check(event, __func__);
    require(event->time && event->point.stream, "cuEventElapsedTime: the event is not timed, or was never recorded");
    if (!event->point.is_passed()) return CUDA_ERROR_NOT_READY;
  }
  return *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count(), CUDA_SUCCESS;
}
