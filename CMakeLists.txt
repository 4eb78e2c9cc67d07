cmake_minimum_required(VERSION 3.25)
project(
  Tilewright
  VERSION 0.1.0
  DESCRIPTION "A polyhedral loop-tiling code generator"
  LANGUAGES C CXX)

include(CMakeDependentOption)
option(TILEWRIGHT_WITH_CLANG "Build the C front end and the program" ON)
option(TILEWRIGHT_WITH_MLIR "Build the MLIR front end, if MLIR 22 is installed" ${TILEWRIGHT_WITH_CLANG})
option(TILEWRIGHT_SHARED "Build shared libraries" ON)
option(TILEWRIGHT_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
cmake_dependent_option(TILEWRIGHT_INSTALL "Add rules to install and package" ${PROJECT_IS_TOP_LEVEL}
                       TILEWRIGHT_SHARED OFF)
cmake_dependent_option(TILEWRIGHT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
                       TILEWRIGHT_WITH_CLANG OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/Dependencies.cmake)
include(cmake/PrivateIsl.cmake)
include(cmake/TilewrightKernels.cmake)

# Under CMAKE_UNITY_BUILD, the files of a folder then instantiate their templates once, which halves
# the time to build. So the names that they keep to themselves must differ.
function(tilewright_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_library(tilewright_options INTERFACE)
# Designated initializers leave out the members that keep their defaults.
target_compile_options(
  tilewright_options INTERFACE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                               $<$<BOOL:${TILEWRIGHT_WARNINGS_AS_ERRORS}>:-Werror>)
# Clang 19 finds a deprecated call inside libstdc++ 12's stable_sort.
target_compile_options(tilewright_options INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
target_compile_definitions(tilewright_options INTERFACE TILEWRIGHT_VERSION="${PROJECT_VERSION}")
target_include_directories(tilewright_options INTERFACE include src ${PROJECT_BINARY_DIR}/generated)
target_include_directories(tilewright_options SYSTEM INTERFACE ${ISL_INCLUDE_DIR} ${GMP_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(tilewright_options INTERFACE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(src)

if(TILEWRIGHT_INSTALL)
  add_subdirectory(packaging)
endif()
if(TILEWRIGHT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
