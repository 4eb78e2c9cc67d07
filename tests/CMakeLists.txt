find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
# This one gets the public headers alone.
add_library(outside_op STATIC ${PROJECT_SOURCE_DIR}/samples/outside_op/running_extremes.cpp)
target_include_directories(outside_op PUBLIC ${PROJECT_SOURCE_DIR}/samples/outside_op)
target_link_libraries(outside_op PUBLIC Tilewright::core)

add_executable(tilewright_tests ${test_sources})
target_link_libraries(tilewright_tests PRIVATE tilewright_options tilewright_harness outside_op GTest::gmock_main
                                               nlohmann_json::nlohmann_json)
target_compile_definitions(
  tilewright_tests PRIVATE TILEWRIGHT_PROGRAM="$<TARGET_FILE:tilewright>"
                           TILEWRIGHT_ROOT="${PROJECT_SOURCE_DIR}")
target_precompile_headers(tilewright_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/precompiled.h <gmock/gmock.h>)
add_dependencies(tilewright_tests tilewright)
gtest_discover_tests(tilewright_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 900)
