# tilewright_add_kernels(TARGET SOURCES FILE... [SCHEDULE FILE] [OPTIONS OPTION...])
#
# Adds the optimized C of .tw and C files to a target. It can then include NAME.h for NAME.tw.
function(tilewright_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" SCHEDULE "SOURCES;OPTIONS")
  if(NOT given_SOURCES OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: tilewright_add_kernels(TARGET SOURCES FILE... [SCHEDULE FILE] [OPTIONS OPTION...])")
  endif()
  if(NOT TARGET Tilewright::tilewright)
    message(FATAL_ERROR "tilewright_add_kernels needs the program, and this Tilewright was built without Clang")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "tilewright_add_kernels makes C files; add C to the project's languages")
  endif()
  if(given_SCHEDULE)
    cmake_path(ABSOLUTE_PATH given_SCHEDULE)
    list(APPEND given_OPTIONS --schedule ${given_SCHEDULE})
  endif()

  set(directory ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  set(includes $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  separate_arguments(macros UNIX_COMMAND "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${configuration}}")
  list(FILTER macros INCLUDE REGEX "^-([DUI].|std=|march=)")
  file(MAKE_DIRECTORY ${directory})

  foreach(source IN LISTS given_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY name)
    cmake_path(GET source PARENT_PATH beside)
    # Files of one name may lie in several directories.
    string(SHA1 place ${source})
    string(SUBSTRING ${place} 0 8 place)
    set(output ${directory}/${name}.${place}.c)
    set(compile Tilewright::tilewright compile ${source} ${given_OPTIONS})
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${compile} -o ${output} --depfile ${output}.d -- -fopenmp ${macros}
              "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
      DEPENDS ${source} Tilewright::tilewright
      DEPFILE ${output}.d
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${output})
    set_source_files_properties(${output} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS -iquote${beside})
    if(source MATCHES "\\.tw$")
      add_custom_command(
        OUTPUT ${directory}/${name}.h
        COMMAND ${compile} --emit header -o ${directory}/${name}.h
        DEPENDS ${source} ${given_SCHEDULE} Tilewright::tilewright
        VERBATIM)
      target_sources(${target} PRIVATE ${directory}/${name}.h)
    endif()
  endforeach()

  find_package(OpenMP REQUIRED COMPONENTS C)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${directory}>)
  target_link_libraries(${target} PRIVATE OpenMP::OpenMP_C m)
endfunction()
