function(tilewright_library name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PRIVATE tilewright_options)
endfunction()

file(GLOB runtime_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/*.c*)
add_custom_command(
  OUTPUT embedded_runtime.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${runtime_files}" -DOUTPUT=embedded_runtime.cpp -P
          ${PROJECT_SOURCE_DIR}/cmake/EmbedRuntime.cmake
  DEPENDS ${runtime_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedRuntime.cmake
  VERBATIM)

tilewright_library(tilewright_core support poly ir frontend/text transform plan codegen)
target_sources(tilewright_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_runtime.cpp)
target_link_libraries(tilewright_core PRIVATE PkgConfig::hwloc)
