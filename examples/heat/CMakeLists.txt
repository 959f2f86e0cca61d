# Builds with ferry-cc as the compiler, or with plain clang through Ferry's CMake package.
cmake_minimum_required(VERSION 3.18)
project(heat C)

find_package(Ferry REQUIRED)
add_executable(heat heat.c)
target_link_libraries(heat PRIVATE Ferry::offload m)
