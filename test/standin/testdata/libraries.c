// A program whose library works on mapped data. The argument names a case. It runs on a real GPU too.
#include <omp.h>
#include <openacc.h>
#include <string.h>
#include <unistd.h>

#include "library/driver.h"

#define EXPECT(condition) ((condition) || (printf("line %d: %s\n", __LINE__, #condition), exit(1), 0))

enum { N = 1000 };
static unsigned char data[N];

static void dawdle(void *unused) { usleep(20000); }

// The library is late, so whatever does not wait for it is wrong.
static void library_fill(void *stream, void *on_device, int value) {
  DRIVER(cuLaunchHostFunc, stream, dawdle, NULL);
  DRIVER(cuMemsetD8Async, (CUdeviceptr)on_device, value, N, stream);
}

static void add(int step, int queue) {
#pragma acc parallel loop present(data) async(queue)
  for (int i = 0; i < N; i++) data[i] += acc_on_device(acc_device_not_host) ? step : 0;
}

static int fetched(void) {
  acc_update_self(data, N);
  return data[N - 1];
}

static void in_one_stream(void *stream) {
  void *on_device = acc_deviceptr(data);
  for (int turn = 0; turn < 3; turn++) {
    add(100, 1);
    library_fill(stream, on_device, turn);
    add(1, 1);
    acc_wait(1);
    EXPECT(fetched() == turn + 1);
  }
  library_fill(stream, on_device, 7);
  acc_wait_all();
  EXPECT(fetched() == 7);
  library_fill(stream, on_device, 8);
  while (!acc_async_test(1)) {
  }
  EXPECT(fetched() == 8);

  library_fill(stream, on_device, 9);
  acc_update_self_async(data, N, 1);
  DRIVER(cuStreamSynchronize, stream);
  EXPECT(data[0] == 9);
  acc_wait(1);
}

static void get_stream(void) {
  add(100, 1); // the stream starts behind this
  void *stream = acc_get_cuda_stream(1);
  EXPECT(stream && stream == acc_get_cuda_stream(1) && stream != acc_get_cuda_stream(2) && !acc_get_hip_stream(1));
  library_fill(stream, acc_deviceptr(data), 5);
  acc_wait(1);
  EXPECT(fetched() == 5);
  in_one_stream(stream);
}

static void set_stream(void) {
  CUstream stream;
  DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  EXPECT(acc_set_cuda_stream(1, stream) && acc_get_cuda_stream(1) == stream && !acc_set_hip_stream(1, stream));
  in_one_stream(stream);
}

static void between_queues(void) {
  void *on_device = acc_deviceptr(data), *stream = acc_get_cuda_stream(1);
  library_fill(stream, on_device, 20);
  acc_wait_async(1, 2);
  add(1, 2);
  acc_wait(2);
  EXPECT(fetched() == 21);

  add(100, 2);
  acc_wait_async(2, 1);
  library_fill(stream, on_device, 30);
  DRIVER(cuStreamSynchronize, stream);
  acc_wait(2);
  EXPECT(fetched() == 30);
}

static void default_stream(void) {
  library_fill(NULL, acc_deviceptr(data), 40);
  add(1, acc_async_sync);
  EXPECT(fetched() == 41);
  library_fill(acc_get_cuda_stream(acc_async_sync), acc_deviceptr(data), 50);
  EXPECT(fetched() == 50);
}

static void current_context(void) {
  for (int number = acc_get_num_devices(acc_device_nvidia) - 1; number >= 0; number--) {
    CUcontext current, primary;
    DRIVER(cuCtxSetCurrent, NULL);
    acc_set_device_num(number, acc_device_nvidia);
    DRIVER(cuCtxGetCurrent, &current);
    DRIVER(cuDevicePrimaryCtxRetain, &primary, number);
    EXPECT(current == primary && acc_get_current_cuda_context() == primary && *(CUdevice *)acc_get_current_cuda_device() == number);
  }
  EXPECT(!acc_get_current_hip_device() && !acc_get_current_hip_context());
}

static void *expose(int way, unsigned char *host) {
  void *on_device = way == 0 ? omp_target_alloc(N, 0) : way == 1 ? acc_create(host, N) : NULL;
  if (way == 2) {
#pragma omp target enter data map(alloc : host[0 : N])
#pragma omp target data use_device_ptr(host)
    on_device = host;
  }
  return on_device;
}

static void release(int way, unsigned char *host, void *on_device) {
  if (way == 0) omp_target_free(on_device, 0);
#pragma omp target exit data map(delete : host[0 : N]) if (way > 0)
}

static void freed_in_use(void) {
  static unsigned char host[N];
  CUstream stream;
  DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  for (int way = 0; way < 3; way++) {
    void *first = expose(way, host);
    library_fill(stream, first, 1);
    release(way, host, first);
    void *second = expose(way, host);
    omp_target_memcpy(second, memset(host, 2, N), N, 0, 0, 0, omp_get_initial_device());
    DRIVER(cuStreamSynchronize, stream);
    omp_target_memcpy(host, second, N, 0, 0, omp_get_initial_device(), 0);
    EXPECT(host[0] == 2);
    release(way, host, second);
  }
}

static void many_frees(void) {
  for (int turn = 0; turn < 2500; turn++) omp_target_free(omp_target_alloc(N, 0), 0);
}

static void share_with_a_process(void *on_device) {
  CUdeviceptr base;
  CUipcMemHandle handle;
  DRIVER(cuPointerGetAttributes, 1, (CUpointer_attribute[]){CU_POINTER_ATTRIBUTE_RANGE_START_ADDR}, (void *[]){&base}, (CUdeviceptr)on_device);
  EXPECT(base == (CUdeviceptr)on_device);
  DRIVER(cuIpcGetMemHandle, &handle, base);
}

static void handles(void) {
  static double rows[6][N], a[3], b[5];
  for (int i = 0; i < 6; i++) share_with_a_process(expose(i % 3, (void *)rows[i]));
#pragma acc data copy(a, b)
#pragma acc host_data use_device(a, b)
  share_with_a_process(a), share_with_a_process(b);
}

static void pause_device(void) {
  enum { BYTES = 32 << 20 };
  size_t pooled, after, total;
  for (int all = 0; all < 2; all++) {
    omp_target_free(omp_target_alloc(BYTES, 0), 0);
    DRIVER(cuMemGetInfo, &pooled, &total);
    EXPECT(0 == (all ? omp_pause_resource_all(omp_pause_soft) : omp_pause_resource(omp_pause_soft, 0)));
    DRIVER(cuMemGetInfo, &after, &total);
    EXPECT(after >= pooled + BYTES);
  }
  add(3, acc_async_sync);
  EXPECT(fetched() == 3);
}

int main(int count, char **arguments) {
  const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {{"get_stream", get_stream},         {"set_stream", set_stream},           {"between_queues", between_queues},
               {"default_stream", default_stream}, {"current_context", current_context}, {"freed_in_use", freed_in_use},
               {"many_frees", many_frees},         {"handles", handles},                 {"pause", pause_device}};
  EXPECT(acc_get_device_type() == acc_device_nvidia);
#pragma acc enter data copyin(data)
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    if (!strcmp(cases[i].name, arguments[1])) cases[i].run(), puts("ok");
}
