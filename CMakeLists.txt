cmake_minimum_required(VERSION 3.25)
project(
  Tilewright
  VERSION 0.1.0
  DESCRIPTION "A polyhedral loop-tiling code generator"
  LANGUAGES C CXX)

option(TILEWRIGHT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILEWRIGHT_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)

add_library(tilewright_options INTERFACE)
# Designated initializers leave out the members that keep their defaults.
target_compile_options(
  tilewright_options INTERFACE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                               $<$<BOOL:${TILEWRIGHT_WARNINGS_AS_ERRORS}>:-Werror>)
target_include_directories(tilewright_options INTERFACE include src)
target_link_libraries(tilewright_options INTERFACE fmt::fmt isl::isl)

add_subdirectory(src)

if(TILEWRIGHT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
