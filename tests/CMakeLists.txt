find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp */*_test.cpp)
# This one gets the public headers alone.
add_library(outside_op STATIC ${PROJECT_SOURCE_DIR}/samples/outside_op/running_extremes.cpp)
target_include_directories(outside_op PUBLIC ${PROJECT_SOURCE_DIR}/samples/outside_op)
target_link_libraries(outside_op PUBLIC Tilewright::core)

# It tells ThreadSanitizer how Clang's OpenMP runtime synchronizes.
find_library(ARCHER_LIBRARY archer HINTS /usr/lib/llvm-19/lib REQUIRED)

file(GLOB generator_sources CONFIGURE_DEPENDS generated/*.cpp)
list(FILTER generator_sources EXCLUDE REGEX "(/main|_test).cpp$")
add_library(generators STATIC ${generator_sources})
target_include_directories(generators PUBLIC .)
target_link_libraries(generators PUBLIC tilewright_options tilewright_harness)
target_compile_definitions(generators PUBLIC TILEWRIGHT_ROOT="${PROJECT_SOURCE_DIR}"
                                             TILEWRIGHT_ARCHER="${ARCHER_LIBRARY}"
                                             TILEWRIGHT_MLIR_TOOLS="${MLIR_PREFIX}/bin")
target_precompile_headers(generators PRIVATE ${PROJECT_SOURCE_DIR}/src/precompiled.h)
add_executable(tilewright_campaign EXCLUDE_FROM_ALL generated/main.cpp)
target_link_libraries(tilewright_campaign PRIVATE generators CLI11::CLI11)

# Only Clang has libFuzzer, and the preset `fuzz` uses that.
add_executable(tilewright_fuzzer EXCLUDE_FROM_ALL fuzz/main.cpp fuzz/targets.cpp)
target_include_directories(tilewright_fuzzer PRIVATE .)
target_link_libraries(tilewright_fuzzer PRIVATE tilewright_options tilewright_harness -fsanitize=fuzzer)

add_executable(tilewright_tests ${test_sources} fuzz/targets.cpp)
target_link_libraries(tilewright_tests PRIVATE generators outside_op GTest::gmock_main nlohmann_json::nlohmann_json)
target_compile_definitions(tilewright_tests PRIVATE TILEWRIGHT_PROGRAM="$<TARGET_FILE:tilewright>")
target_precompile_headers(tilewright_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/precompiled.h <gmock/gmock.h>)
add_dependencies(tilewright_tests tilewright)
tilewright_unite_by_folder(tilewright_tests)
tilewright_unite_by_folder(generators)

# The second tier: what goes through a matrix of compilers or through QEMU, and the benchmarks.
string(
  JOIN ":" slow_tests
  */Regions.KeepTheirBitsInPortableCodeUnderClang/*
  */Regions.BuildWithoutWarnings/*
  */Programs.PrintTheSame/*
  */LibraryKernels.KeepTheirBits/*
  Benchmarks/ManyThreads.*
  Bench.PrintsEveryVariant
  Bench.SweepsSeveralFilesOverSizesAndThreads
  GeneratedPrograms.InCKeepTheirBits
  GeneratedPrograms.InCKeepTheirBitsInTheirOwnLoops
  GeneratedPrograms.OnPixelsKeepTheirBits
  GeneratedPrograms.InCxxKeepTheirBits
  GeneratedPrograms.OfEverydayKindsKeepTheirBits
  Cxx/Meaning.IsKept/language
  CxxLibraries/Meaning.*
  Numbers/Meaning.*
  GeneratedPrograms.OfTensorOpsMatchTheInterpreter
  GeneratedPrograms.InMlirMatchItsOwnLowering
  */Records.KeepTheirFields/*
  */ArmPrograms.*
  */ArmKernels.*
  ArmBytes.*
  Samples.MatchTheInterpreterOnOtherCpus
  EmulatedCpu.*)
set(discovery DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 900)
gtest_discover_tests(tilewright_tests TEST_FILTER -${slow_tests} ${discovery})
gtest_discover_tests(tilewright_tests TEST_FILTER ${slow_tests} ${discovery} LABELS slow)

find_package(Python REQUIRED COMPONENTS Interpreter)
find_program(FILECHECK FileCheck HINTS /usr/lib/llvm-19/bin REQUIRED)
cmake_path(GET FILECHECK PARENT_PATH llvm_tools)
find_program(LIT NAMES lit.py lit HINTS ${llvm_tools}/../build/utils/lit REQUIRED)
foreach(folder ir messages mlir plans results)
  add_test(NAME Lit.${folder}
           COMMAND ${Python_EXECUTABLE} -B ${LIT} -sv -j1 -Dprogram=$<TARGET_FILE:tilewright> -Dtools=${llvm_tools}
                   -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/lit/${folder} ${CMAKE_CURRENT_SOURCE_DIR}/lit/${folder})
endforeach()
