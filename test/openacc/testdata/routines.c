/* The runtime routines that no directive is needed for, in their plain, async and older forms. */
#include "check.h"

enum { BYTES = 4 * sizeof(int) };

static int on_device(int *host) {
  int value = -1;
  acc_memcpy_from_device(&value, acc_deviceptr(host), sizeof value);
  return value;
}

static void counts(void) {
  int a[4] = {1};
  CHECK(acc_create(a, BYTES) == acc_pcreate(a, BYTES) && acc_present_or_create(a, BYTES) == acc_deviceptr(a));
  acc_update_device(a, BYTES);
  a[0] = 2;
  CHECK(acc_pcopyin(a, BYTES) == acc_present_or_copyin(a, BYTES) && on_device(a) == 1);
  for (int held = 5; held > 0; held--) {
    CHECK(acc_is_present(a, BYTES));
    acc_delete(a, BYTES);
  }
  CHECK(!acc_is_present(a, BYTES) && a[0] == 2);

  acc_copyin(a, BYTES), acc_copyin(a, BYTES);
  a[0] = 3;
  acc_copyout_finalize(a, BYTES);
  CHECK(!acc_is_present(a, BYTES) && a[0] == 2);

  acc_copyin(a, BYTES), acc_copyin(a, BYTES);
  a[0] = 4;
  acc_update_self(a, BYTES);
  acc_delete_finalize(a, BYTES);
  CHECK(!acc_is_present(a, BYTES) && a[0] == 2);
}

static void copies(int number) {
  int in[4] = {5}, out[4] = {0};
  int *first = acc_malloc(BYTES), *second = acc_malloc(BYTES);
  acc_memcpy_to_device(first, in, BYTES);
  acc_memcpy_device(second, first, BYTES);
  acc_memcpy_from_device(out, second, BYTES);
  CHECK(out[0] == 5);

  in[0] = 6;
  acc_memcpy_to_device_async(first, in, BYTES, 1);
  acc_wait_async(1, 2);
  acc_memcpy_device_async(second, first, BYTES, 2);
  acc_wait_device_async(2, 3, number);
  acc_memcpy_from_device_async(out, second, BYTES, 3);
  acc_wait(3);
  CHECK(out[0] == 6 && acc_async_test_device(3, number));
  acc_free(first), acc_free(second);

  acc_copyin(in, BYTES), acc_create(out, BYTES);
  out[0] = 0;
  acc_memcpy_d2d(out, in, BYTES, number, number);
  CHECK(on_device(out) == 6 && out[0] == 0);
  in[0] = 7;
  acc_update_device_async(in, BYTES, 1);
  acc_memcpy_d2d_async(out, in, BYTES, number, number, 1);
  acc_wait_all_async(2);
  acc_update_self_async(out, BYTES, 2);
  acc_async_wait(2);
  CHECK(out[0] == 7);
  acc_delete_async(in, BYTES, 1), acc_delete_finalize_async(out, BYTES, 2);
  acc_wait_all_device(number);
  CHECK(acc_async_test_all_device(number) && !acc_is_present(in, BYTES) && !acc_is_present(out, BYTES));
}

static void attachments(int number) {
  int values[4] = {8}, *pointer = values, *seen = NULL, queues[] = {acc_async_sync, 4};
  acc_copyin(&pointer, sizeof pointer);
  acc_create_async(values, BYTES, 4);
  for (int i = 0; i < 3; i++) acc_attach_async((void **)&pointer, 4);
  acc_detach_async((void **)&pointer, 4);
  acc_memcpy_from_device_async(&seen, acc_deviceptr(&pointer), sizeof seen, 4);
  CHECK(acc_wait_any_device(2, queues, number) == 1 && seen == acc_deviceptr(values));
  acc_detach_finalize_async((void **)&pointer, 4);
  acc_wait_all_device_async(5, number);
  acc_memcpy_from_device_async(&seen, acc_deviceptr(&pointer), sizeof seen, 5);
  acc_wait_device(5, number);
  CHECK(seen == values);
  acc_update_device(values, BYTES);
  values[0] = 0;
  acc_copyout_finalize_async(values, BYTES, 4);
  acc_delete(&pointer, sizeof pointer);
  acc_async_wait_all();
  CHECK(values[0] == 8 && !acc_is_present(values, BYTES));
}

static void restart(int number, acc_device_t type) {
  int a[4];
  acc_create(a, BYTES);
  acc_shutdown_device(number, type);
  acc_init_device(number, type);
  CHECK(!acc_is_present(a, BYTES));
  acc_create(a, BYTES);
  acc_shutdown(type);
  acc_init(type);
  CHECK(!acc_is_present(a, BYTES));
}

int main(void) {
  acc_device_t type = acc_get_device_type();
  int number = acc_get_num_devices(type) - 1;
  acc_set_device_num(number, type);
  CHECK(acc_get_device_num(type) == number && acc_get_property(number, type, acc_property_memory) > 0);
  counts();
  copies(number);
  attachments(number);
  restart(number, type);
  return finish();
}
