/* The OpenACC runtime library for C and C++, as Ferry provides it. */
#ifndef FERRY_OPENACC_H
#define FERRY_OPENACC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 4,
  acc_device_nvidia = 5,
  acc_device_radeon = 8,
  acc_device_cpu = 16 /* Ferry's cpu and isolated devices, which have memory of their own. */
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

enum { acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3 };

int acc_get_num_devices(acc_device_t type);
void acc_set_device_type(acc_device_t type);
acc_device_t acc_get_device_type(void);
void acc_set_device_num(int number, acc_device_t type);
int acc_get_device_num(acc_device_t type);
size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property);
const char *acc_get_property_string(int number, acc_device_t type, acc_device_property_t property);
void acc_init(acc_device_t type);
void acc_init_device(int number, acc_device_t type);
void acc_shutdown(acc_device_t type);
void acc_shutdown_device(int number, acc_device_t type);

int acc_async_test(int queue);
int acc_async_test_device(int queue, int number);
int acc_async_test_all(void);
int acc_async_test_all_device(int number);
void acc_wait(int queue);
void acc_wait_device(int queue, int number);
void acc_wait_async(int queue, int async);
void acc_wait_device_async(int queue, int async, int number);
void acc_wait_all(void);
void acc_wait_all_device(int number);
void acc_wait_all_async(int async);
void acc_wait_all_device_async(int async, int number);
int acc_wait_any(int count, int queues[]);
int acc_wait_any_device(int count, int queues[], int number);
int acc_get_default_async(void);
void acc_set_default_async(int async);

void *acc_malloc(size_t bytes);
void acc_free(void *device);
void *acc_copyin(void *host, size_t bytes);
void acc_copyin_async(void *host, size_t bytes, int async);
void *acc_create(void *host, size_t bytes);
void acc_create_async(void *host, size_t bytes, int async);
void acc_copyout(void *host, size_t bytes);
void acc_copyout_async(void *host, size_t bytes, int async);
void acc_copyout_finalize(void *host, size_t bytes);
void acc_copyout_finalize_async(void *host, size_t bytes, int async);
void acc_delete(void *host, size_t bytes);
void acc_delete_async(void *host, size_t bytes, int async);
void acc_delete_finalize(void *host, size_t bytes);
void acc_delete_finalize_async(void *host, size_t bytes, int async);
void acc_update_device(void *host, size_t bytes);
void acc_update_device_async(void *host, size_t bytes, int async);
void acc_update_self(void *host, size_t bytes);
void acc_update_self_async(void *host, size_t bytes, int async);
void acc_map_data(void *host, void *device, size_t bytes);
void acc_unmap_data(void *host);
void *acc_deviceptr(void *host);
void *acc_hostptr(void *device);
int acc_is_present(void *host, size_t bytes);
void acc_memcpy_to_device(void *device, void *host, size_t bytes);
void acc_memcpy_to_device_async(void *device, void *host, size_t bytes, int async);
void acc_memcpy_from_device(void *host, void *device, size_t bytes);
void acc_memcpy_from_device_async(void *host, void *device, size_t bytes, int async);
void acc_memcpy_device(void *to, void *from, size_t bytes);
void acc_memcpy_device_async(void *to, void *from, size_t bytes, int async);
void acc_memcpy_d2d(void *to, void *from, size_t bytes, int to_number, int from_number);
void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int to_number, int from_number, int async);
void acc_attach(void **pointer);
void acc_attach_async(void **pointer, int async);
void acc_detach(void **pointer);
void acc_detach_async(void **pointer, int async);
void acc_detach_finalize(void **pointer);
void acc_detach_finalize_async(void **pointer, int async);

/* For CUDA's and HIP's libraries. Each gives 0 unless the current device is that vendor's. */
void *acc_get_current_cuda_device(void);
void *acc_get_current_cuda_context(void);
void *acc_get_cuda_stream(int async);
int acc_set_cuda_stream(int async, void *stream);
void *acc_get_current_hip_device(void);
void *acc_get_current_hip_context(void);
void *acc_get_hip_stream(int async);
int acc_set_hip_stream(int async, void *stream);

/* The names of OpenACC 1.0 and 2.0. */
void acc_async_wait(int queue);
void acc_async_wait_all(void);
void *acc_pcopyin(void *host, size_t bytes);
void *acc_present_or_copyin(void *host, size_t bytes);
void *acc_pcreate(void *host, size_t bytes);
void *acc_present_or_create(void *host, size_t bytes);

#if !defined(FERRY_ACC_DEVICE_PASS)
#define FERRY_ACC_ON_DEVICE(type) ((type) == acc_device_host)
#elif defined(__NVPTX__)
#define FERRY_ACC_ON_DEVICE(type) ((type) == acc_device_not_host || (type) == acc_device_nvidia)
#elif defined(__AMDGCN__)
#define FERRY_ACC_ON_DEVICE(type) ((type) == acc_device_not_host || (type) == acc_device_radeon)
#else
#define FERRY_ACC_ON_DEVICE(type) ((type) == acc_device_not_host || (type) == acc_device_cpu)
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define FERRY_ACC_CONSTEXPR constexpr
#else
#define FERRY_ACC_CONSTEXPR
#endif

/* Given a constant, acc_on_device is a constant expression. */
#if defined(__cplusplus) || defined(FERRY_ACC_DEVICE_PASS)
static __inline__ FERRY_ACC_CONSTEXPR int acc_on_device(acc_device_t type) { return FERRY_ACC_ON_DEVICE(type); }
#else
int acc_on_device(acc_device_t type);
#endif
#ifndef __cplusplus
#define acc_on_device(type) (__builtin_constant_p(type) ? FERRY_ACC_ON_DEVICE(type) : (acc_on_device)(type))
#endif

#ifdef __cplusplus
}

/* Programs written for other compilers pass these an int, and the address of any pointer. */
extern "C++" {
static inline FERRY_ACC_CONSTEXPR int acc_on_device(int type) { return FERRY_ACC_ON_DEVICE(type); }
template <typename T> void acc_attach(T **pointer) { acc_attach((void **)pointer); }
template <typename T> void acc_attach_async(T **pointer, int async) { acc_attach_async((void **)pointer, async); }
template <typename T> void acc_detach(T **pointer) { acc_detach((void **)pointer); }
template <typename T> void acc_detach_async(T **pointer, int async) { acc_detach_async((void **)pointer, async); }
template <typename T> void acc_detach_finalize(T **pointer) { acc_detach_finalize((void **)pointer); }
template <typename T> void acc_detach_finalize_async(T **pointer, int async) {
  acc_detach_finalize_async((void **)pointer, async);
}
}
#endif

#endif
