cmake_minimum_required(VERSION 3.25)
project(Threads LANGUAGES C CXX)

include(FetchContent)
set(TILEWRIGHT_WITH_CLANG OFF CACHE BOOL "")
FetchContent_Declare(Tilewright GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(Tilewright)

add_executable(threads threads.cpp)
target_link_libraries(threads PRIVATE Tilewright::core)
