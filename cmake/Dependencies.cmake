find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(ISL_INCLUDE_DIR isl/cpp.h REQUIRED)
# Polly's copy of isl keeps small numbers in machine words, and takes a third less time.
find_library(ISL_LIBRARY NAMES libPollyISL.a libisl.a HINTS /usr/lib/llvm-19/lib REQUIRED)
find_path(GMP_INCLUDE_DIR gmp.h REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

if(TILEWRIGHT_WITH_MLIR)
  set(MLIR_PREFIX /usr/lib/llvm-22 CACHE PATH "Where MLIR 22 and its LLVM are installed")
  find_path(MLIR_INCLUDE_DIR mlir/Dialect/Linalg/IR/Linalg.h PATHS ${MLIR_PREFIX}/include NO_DEFAULT_PATH)
  find_library(MLIR_LIBRARY MLIR PATHS ${MLIR_PREFIX}/lib NO_DEFAULT_PATH)
  find_library(MLIR_LLVM_LIBRARY LLVM PATHS ${MLIR_PREFIX}/lib NO_DEFAULT_PATH)
  if(MLIR_INCLUDE_DIR AND MLIR_LIBRARY AND MLIR_LLVM_LIBRARY)
    add_library(tilewright_mlir_libraries INTERFACE IMPORTED)
    target_include_directories(tilewright_mlir_libraries INTERFACE ${MLIR_INCLUDE_DIR})
    target_link_libraries(tilewright_mlir_libraries INTERFACE ${MLIR_LIBRARY} ${MLIR_LLVM_LIBRARY})
  else()
    message(STATUS "MLIR 22 is not in ${MLIR_PREFIX}, so this build will not read .mlir files")
  endif()
endif()

if(NOT TILEWRIGHT_WITH_CLANG)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# llvm-config names the shared libraries, where Clang's CMake package needs every static one.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
foreach(query includedir libdir version)
  execute_process(
    COMMAND ${LLVM_CONFIG} --${query}
    OUTPUT_VARIABLE llvm_${query}
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
find_library(CLANG_LIBRARY clang-cpp HINTS ${llvm_libdir} REQUIRED)
find_library(LLVM_LIBRARY LLVM HINTS ${llvm_libdir} REQUIRED)
add_library(tilewright_clang INTERFACE IMPORTED)
target_include_directories(tilewright_clang INTERFACE ${llvm_includedir})
target_link_libraries(tilewright_clang INTERFACE ${CLANG_LIBRARY} ${LLVM_LIBRARY})
target_compile_definitions(
  tilewright_clang INTERFACE TILEWRIGHT_CLANG_RESOURCES="${llvm_libdir}/clang/${llvm_major}")
