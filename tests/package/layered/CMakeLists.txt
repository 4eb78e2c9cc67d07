cmake_minimum_required(VERSION 3.12)
project(Layered LANGUAGES C)

find_package(Tilewright 0.1 REQUIRED)
add_subdirectory(app)
add_subdirectory(kernels)
