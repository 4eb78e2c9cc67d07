cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C CXX)

find_package(Tilewright 0.1 REQUIRED COMPONENTS core c)

# The test copies the examples of the manual here, and those of version 0.1.0.
add_executable(convolution example0.cpp)
target_link_libraries(convolution PRIVATE Tilewright::core)
add_executable(from_c example1.cpp)
target_link_libraries(from_c PRIVATE Tilewright::c)
add_executable(released_convolution example2.cpp)
target_link_libraries(released_convolution PRIVATE Tilewright::core)
add_executable(released_from_c example3.cpp)
target_link_libraries(released_from_c PRIVATE Tilewright::c)

add_executable(beside_isl beside_isl.cpp)
target_link_libraries(beside_isl PRIVATE isl Tilewright::core)

add_executable(kernels main.c)
target_include_directories(kernels PRIVATE "my headers")
target_compile_definitions(kernels PRIVATE OFFSET=2)
tilewright_add_kernels(kernels SOURCES twice.tw fill.c mirror.cpp OPTIONS --strict)

# The test writes this file, whose table is large enough to become weights.
add_executable(lookup lookup.c)
tilewright_add_kernels(lookup SOURCES table.mlir)
