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

tilewright_library(tilewright_core support poly ir frontend/text transform plan codegen api)
target_sources(tilewright_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_runtime.cpp)
target_link_libraries(tilewright_core PRIVATE PkgConfig::hwloc)

tilewright_library(tilewright_c frontend/c)
target_link_libraries(tilewright_c PUBLIC tilewright_core PRIVATE clang::clang)

tilewright_library(tilewright_driver driver exec report)
target_link_libraries(tilewright_driver PUBLIC tilewright_c PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tilewright ${cli_sources})
target_compile_definitions(tilewright PRIVATE TILEWRIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(tilewright PRIVATE tilewright_options tilewright_driver CLI11::CLI11
                                         nlohmann_json::nlohmann_json)
