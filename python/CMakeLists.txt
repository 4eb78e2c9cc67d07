cmake_minimum_required(VERSION 3.25)
project(TilewrightPython LANGUAGES C CXX)

option(TILEWRIGHT_INSTALLED "Link the library that find_package gives, instead of building one in" OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

if(TILEWRIGHT_INSTALLED)
  find_package(Tilewright REQUIRED COMPONENTS core)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  # A RUNPATH would hide the interpreter's own RPATH. Under conda the module would then load the
  # system's libstdc++, which may be too old for a PyTorch that is imported later.
  add_link_options(LINKER:--disable-new-dtags)
else()
  set(TILEWRIGHT_WITH_CLANG OFF)
  set(TILEWRIGHT_SHARED OFF)
  # Higher levels take twice as long to build, and the time goes to isl.
  set(CMAKE_CXX_FLAGS_RELEASE -O1)
  block()
    set(CMAKE_UNITY_BUILD ON)
    add_subdirectory(.. tilewright EXCLUDE_FROM_ALL)
  endblock()
endif()

nanobind_add_module(_core NOMINSIZE NB_DOMAIN tilewright arrays.cpp calls.cpp elements.cpp module.cpp)
target_link_libraries(_core PRIVATE Tilewright::core)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core LIBRARY DESTINATION tilewright)
