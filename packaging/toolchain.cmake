# cmake --toolchain <this file> builds a project with Ferry's compiler commands.
get_filename_component(_ferry "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(CMAKE_C_COMPILER "${_ferry}/bin/ferry-cc")
set(CMAKE_CXX_COMPILER "${_ferry}/bin/ferry-c++")
set(CMAKE_Fortran_COMPILER "${_ferry}/bin/ferry-fortran")
unset(_ferry)

# find_package(OpenACC) looks up the flag to try by the compiler's name, and knows none for clang or flang.
set(ACC_FLAG_Clang -fopenacc)
set(ACC_FLAG_LLVMFlang -fopenacc)
