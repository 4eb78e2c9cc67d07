find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

# libLLVM exports an isl of its own. Only the whole static library wins in any order of linking.
find_path(ISL_INCLUDE_DIR isl/cpp.h REQUIRED)
find_library(ISL_LIBRARY libisl.a REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
add_library(isl::isl INTERFACE IMPORTED)
target_include_directories(isl::isl INTERFACE ${ISL_INCLUDE_DIR})
target_link_libraries(isl::isl INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${ISL_LIBRARY}>" ${GMP_LIBRARY})
target_link_options(isl::isl INTERFACE LINKER:--exclude-libs,libisl.a)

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
add_library(clang::clang INTERFACE IMPORTED)
target_include_directories(clang::clang INTERFACE ${llvm_includedir})
target_link_libraries(clang::clang INTERFACE ${CLANG_LIBRARY} ${LLVM_LIBRARY})
target_compile_definitions(
  clang::clang INTERFACE TILEWRIGHT_CLANG_RESOURCES="${llvm_libdir}/clang/${llvm_major}")

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
