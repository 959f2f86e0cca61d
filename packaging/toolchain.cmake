# cmake --toolchain <this file> builds a project with Ferry's compiler commands.
get_filename_component(_ferry "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(CMAKE_C_COMPILER "${_ferry}/bin/ferry-cc")
set(CMAKE_CXX_COMPILER "${_ferry}/bin/ferry-c++")
set(CMAKE_Fortran_COMPILER "${_ferry}/bin/ferry-fortran")
unset(_ferry)

# find_package(OpenACC) tries no flag at all for a compiler that is based on clang.
set(OpenACC_C_FLAGS -fopenacc CACHE STRING "The flags that enable OpenACC in C")
set(OpenACC_CXX_FLAGS -fopenacc CACHE STRING "The flags that enable OpenACC in C++")
