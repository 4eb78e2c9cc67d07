cmake_minimum_required(VERSION 3.25)
project(OutsideOp LANGUAGES CXX)

find_package(Tilewright REQUIRED COMPONENTS core)
add_executable(outside_op main.cpp running_extremes.cpp)
target_link_libraries(outside_op PRIVATE Tilewright::core)
