! The OpenACC runtime library for Fortran, as Ferry provides it.
      integer(4),parameter :: openacc_version = 201811
      integer(4),parameter :: acc_device_kind = 4
      integer(4),parameter :: acc_handle_kind = 4
      integer(4),parameter :: acc_device_property_kind = 4
      integer(4),parameter :: acc_device_property = 4
      integer(4),parameter :: acc_device_current = -1
      integer(4),parameter :: acc_device_none = 0
      integer(4),parameter :: acc_device_default = 1
      integer(4),parameter :: acc_device_host = 2
      integer(4),parameter :: acc_device_not_host = 4
      integer(4),parameter :: acc_device_nvidia = 5
      integer(4),parameter :: acc_device_radeon = 8
      integer(4),parameter :: acc_device_cpu = 16
      integer(4),parameter :: acc_property_memory = 1
      integer(4),parameter :: acc_property_free_memory = 2
      integer(4),parameter :: acc_property_shared_memory_support = 3
      integer(4),parameter :: acc_property_name = 65537
      integer(4),parameter :: acc_property_vendor = 65538
      integer(4),parameter :: acc_property_driver = 65539
      integer(4),parameter :: acc_async_noval = -1
      integer(4),parameter :: acc_async_sync = -2
      integer(4),parameter :: acc_async_default = -3

      interface
      function acc_get_num_devices(dev_type) bind(c)
      integer(4) :: acc_get_num_devices
      integer(4),value :: dev_type
      end
      subroutine acc_set_device_type(dev_type) bind(c)
      integer(4),value :: dev_type
      end
      function acc_get_device_type() bind(c)
      integer(4) :: acc_get_device_type
      end
      subroutine acc_set_device_num(dev_num,dev_type) bind(c)
      integer(4),value :: dev_num,dev_type
      end
      function acc_get_device_num(dev_type) bind(c)
      integer(4) :: acc_get_device_num
      integer(4),value :: dev_type
      end
      function acc_get_property(dev_num,dev_type,property) bind(c)
      integer(8) :: acc_get_property
      integer(4),value :: dev_num,dev_type,property
      end
      subroutine acc_init(dev_type) bind(c)
      integer(4),value :: dev_type
      end
      subroutine acc_init_device(dev_num,dev_type) bind(c)
      integer(4),value :: dev_num,dev_type
      end
      subroutine acc_shutdown(dev_type) bind(c)
      integer(4),value :: dev_type
      end
      subroutine acc_shutdown_device(dev_num,dev_type) bind(c)
      integer(4),value :: dev_num,dev_type
      end
      pure function acc_on_device(dev_type) bind(c)
      logical(4) :: acc_on_device
      integer(4),value :: dev_type
      end
      function acc_async_test(wait_arg) bind(c)
      logical(4) :: acc_async_test
      integer(4),value :: wait_arg
      end
      function acc_async_test_device(wait_arg,dev_num) bind(c)
      logical(4) :: acc_async_test_device
      integer(4),value :: wait_arg,dev_num
      end
      function acc_async_test_all() bind(c)
      logical(4) :: acc_async_test_all
      end
      function acc_async_test_all_device(dev_num) bind(c)
      logical(4) :: acc_async_test_all_device
      integer(4),value :: dev_num
      end
      subroutine acc_wait(wait_arg) bind(c)
      integer(4),value :: wait_arg
      end
      subroutine acc_wait_device(wait_arg,dev_num) bind(c)
      integer(4),value :: wait_arg,dev_num
      end
      subroutine acc_wait_async(wait_arg,async_arg) bind(c)
      integer(4),value :: wait_arg,async_arg
      end
      subroutine acc_wait_device_async(queue,async,dev_num) bind(c)
      integer(4),value :: queue,async,dev_num
      end
      subroutine acc_wait_all() bind(c)
      end
      subroutine acc_wait_all_device(dev_num) bind(c)
      integer(4),value :: dev_num
      end
      subroutine acc_wait_all_async(async_arg) bind(c)
      integer(4),value :: async_arg
      end
      subroutine acc_wait_all_device_async(async_arg,dev_num) bind(c)
      integer(4),value :: async_arg,dev_num
      end
      subroutine acc_async_wait(wait_arg) bind(c)
      integer(4),value :: wait_arg
      end
      subroutine acc_async_wait_all() bind(c)
      end
      function acc_get_default_async() bind(c)
      integer(4) :: acc_get_default_async
      end
      subroutine acc_set_default_async(async_arg) bind(c)
      integer(4),value :: async_arg
      end
      function acc_get_current_cuda_device() bind(c)
      integer(8) :: acc_get_current_cuda_device
      end
      function acc_get_current_cuda_context() bind(c)
      integer(8) :: acc_get_current_cuda_context
      end
      function acc_get_cuda_stream(async_arg) bind(c)
      integer(8) :: acc_get_cuda_stream
      integer(4),value :: async_arg
      end
      subroutine acc_set_cuda_stream(async_arg,stream) bind(c)
      integer(4),value :: async_arg
      integer(8),value :: stream
      end
      function acc_get_current_hip_device() bind(c)
      integer(8) :: acc_get_current_hip_device
      end
      function acc_get_current_hip_context() bind(c)
      integer(8) :: acc_get_current_hip_context
      end
      function acc_get_hip_stream(async_arg) bind(c)
      integer(8) :: acc_get_hip_stream
      integer(4),value :: async_arg
      end
      subroutine acc_set_hip_stream(async_arg,stream) bind(c)
      integer(4),value :: async_arg
      integer(8),value :: stream
      end
      function acc_malloc(bytes) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(c_ptr) :: acc_malloc
      integer(8),value :: bytes
      end
      subroutine acc_free(data_dev) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(c_ptr),value :: data_dev
      end
      subroutine acc_map_data(data_arg,data_dev,bytes) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(*),dimension(*) :: data_arg
      type(c_ptr),value :: data_dev
      integer(8),value :: bytes
      end
      subroutine acc_unmap_data(data_arg) bind(c)
      type(*),dimension(*) :: data_arg
      end
      function acc_deviceptr(data_arg) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(c_ptr) :: acc_deviceptr
      type(*),dimension(*) :: data_arg
      end
      function acc_hostptr(data_dev) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(c_ptr) :: acc_hostptr
      type(c_ptr),value :: data_dev
      end
      subroutine acc_memcpy_to_device(dest,src,bytes) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(c_ptr),value :: dest
      type(*),dimension(*) :: src
      integer(8),value :: bytes
      end
      subroutine acc_memcpy_to_device_async(d,s,n,q) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(c_ptr),value :: d
      type(*),dimension(*) :: s
      integer(8),value :: n
      integer(4),value :: q
      end
      subroutine acc_memcpy_from_device(dest,src,bytes) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(*),dimension(*) :: dest
      type(c_ptr),value :: src
      integer(8),value :: bytes
      end
      subroutine acc_memcpy_from_device_async(d,s,n,q) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(*),dimension(*) :: d
      type(c_ptr),value :: s
      integer(8),value :: n
      integer(4),value :: q
      end
      subroutine acc_memcpy_device(dest,src,bytes) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(c_ptr),value :: dest,src
      integer(8),value :: bytes
      end
      subroutine acc_memcpy_device_async(d,s,n,q) bind(c)
      use,intrinsic :: iso_c_binding,only: c_ptr
      type(c_ptr),value :: d,s
      integer(8),value :: n
      integer(4),value :: q
      end
      subroutine acc_memcpy_d2d(dest,src,bytes,to,from) bind(c)
      type(*),dimension(*) :: dest,src
      integer(8),value :: bytes
      integer(4),value :: to,from
      end
      subroutine acc_memcpy_d2d_async(d,s,n,to,from,q) bind(c)
      type(*),dimension(*) :: d,s
      integer(8),value :: n
      integer(4),value :: to,from,q
      end
      end interface

      interface acc_get_property_string
      subroutine acc_get_property_text(dev_num,dev_type,property,string)
      integer(4),value :: dev_num,dev_type,property
      character(*) :: string
      end
      end interface

