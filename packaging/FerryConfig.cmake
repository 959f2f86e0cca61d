# find_package(Ferry) gives:
#   Ferry::offload  link to this to compile a target's OpenMP regions for devices and run them on Ferry
#   Ferry::runtime  the library and headers alone, for a project that sets its own offload flags
#   Ferry::ferry    the ferry command, for add_test and add_custom_command
get_filename_component(_ferry "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)

if(NOT TARGET Ferry::runtime)
  add_executable(Ferry::ferry IMPORTED)
  set_target_properties(Ferry::ferry PROPERTIES IMPORTED_LOCATION "${_ferry}/bin/ferry")

  add_library(Ferry::runtime SHARED IMPORTED)
  set_target_properties(Ferry::runtime PROPERTIES
    IMPORTED_LOCATION "${_ferry}/lib/libomptarget.so"
    INTERFACE_INCLUDE_DIRECTORIES "${_ferry}/include"
    # Clang adds a -lomptarget of its own, which must find Ferry's too.
    INTERFACE_LINK_DIRECTORIES "${_ferry}/lib")

  add_library(Ferry::offload INTERFACE IMPORTED)
  target_link_libraries(Ferry::offload INTERFACE Ferry::runtime)

  set(FERRY_OFFLOAD_FLAGS "-fopenmp-targets=x86_64-pc-linux-gnu" CACHE STRING
    "The flags that choose Ferry::offload's devices when the compiler is plain clang")
  separate_arguments(_ferry_flags UNIX_COMMAND "-fopenmp ${FERRY_OFFLOAD_FLAGS}")
  foreach(_ferry_language C CXX Fortran)
    get_filename_component(_ferry_compiler "${CMAKE_${_ferry_language}_COMPILER}" NAME)
    if(NOT CMAKE_${_ferry_language}_COMPILER_LOADED OR _ferry_compiler MATCHES "^ferry")
      continue() # Ferry's compiler commands fill in the flags themselves.
    elseif(CMAKE_${_ferry_language}_COMPILER_ID STREQUAL "Clang")
      target_compile_options(Ferry::offload INTERFACE "$<$<COMPILE_LANGUAGE:${_ferry_language}>:${_ferry_flags}>")
      target_link_options(Ferry::offload INTERFACE "$<$<LINK_LANGUAGE:${_ferry_language}>:${_ferry_flags}>")
    else()
      message(WARNING "Ferry: ${CMAKE_${_ferry_language}_COMPILER} cannot offload to Ferry, so ${_ferry_language} "
        "target regions will run on the host. Use ferry-cc, ferry-c++ or ferry-fortran as the compiler.")
    endif()
  endforeach()
endif()

unset(_ferry)
unset(_ferry_flags)
unset(_ferry_compiler)
