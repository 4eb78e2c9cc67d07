set(CMAKE_POSITION_INDEPENDENT_CODE ON)

function(tilewright_library name kind)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} ${kind} ${sources})
  target_link_libraries(${name} PRIVATE tilewright_options)
  target_precompile_headers(${name} PRIVATE precompiled.h)
  tilewright_unite_by_folder(${name})
endfunction()

# One that users link, as Tilewright::${name}.
function(tilewright_public_library name file)
  if(TILEWRIGHT_SHARED)
    tilewright_library(tilewright_${name} SHARED ${ARGN})
  else()
    tilewright_library(tilewright_${name} STATIC ${ARGN})
  endif()
  add_library(Tilewright::${name} ALIAS tilewright_${name})
  set_target_properties(
    tilewright_${name}
    PROPERTIES EXPORT_NAME ${name}
               OUTPUT_NAME ${file}
               VERSION ${PROJECT_VERSION}
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_compile_features(tilewright_${name} PUBLIC cxx_std_20)
  target_include_directories(tilewright_${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # Calls within the library are direct. Debian's libisl.a needs that.
  target_compile_options(tilewright_${name} PRIVATE -fno-semantic-interposition)
  target_link_options(tilewright_${name} PRIVATE LINKER:-Bsymbolic)
endfunction()

file(GLOB runtime_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/*.c*)
add_custom_command(
  OUTPUT embedded_runtime.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${runtime_files}" -DOUTPUT=embedded_runtime.cpp -P
          ${PROJECT_SOURCE_DIR}/cmake/EmbedRuntime.cmake
  DEPENDS ${runtime_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedRuntime.cmake
  VERBATIM)

tilewright_public_library(core tilewright support target poly ir frontend/text transform plan check codegen driver)
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
target_sources(tilewright_core PRIVATE ${api_sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_runtime.cpp)
# All of isl, since the other libraries take theirs from here.
target_link_libraries(tilewright_core PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${TILEWRIGHT_ISL}>" ${GMP_LIBRARY}
                                              PkgConfig::hwloc)
if(NOT TILEWRIGHT_SHARED)
  target_link_options(tilewright_core INTERFACE LINKER:--exclude-libs,libtilewright_isl.a)
endif()

if(TARGET tilewright_mlir_libraries)
  file(GLOB_RECURSE mlir_sources CONFIGURE_DEPENDS frontend/mlir/*.cpp)
  add_executable(tilewright-mlir ${mlir_sources})
  tilewright_unite_by_folder(tilewright-mlir)
  target_link_libraries(tilewright-mlir PRIVATE tilewright_options tilewright_core tilewright_mlir_libraries)
endif()

if(NOT TILEWRIGHT_WITH_CLANG)
  return()
endif()

tilewright_public_library(c tilewright-c frontend/c api/c)
target_link_libraries(tilewright_c PUBLIC tilewright_core PRIVATE tilewright_clang)
target_precompile_headers(tilewright_c PRIVATE frontend/c/precompiled.h)

tilewright_library(tilewright_harness STATIC interpreter harness tune launcher report)
target_link_libraries(tilewright_harness PUBLIC tilewright_c)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tilewright ${cli_sources})
add_executable(Tilewright::tilewright ALIAS tilewright)
if(TARGET tilewright-mlir)
  add_dependencies(tilewright tilewright-mlir)
endif()
target_precompile_headers(tilewright PRIVATE precompiled.h)
tilewright_unite_by_folder(tilewright)
target_link_libraries(tilewright PRIVATE tilewright_options tilewright_harness CLI11::CLI11
                                         nlohmann_json::nlohmann_json)
