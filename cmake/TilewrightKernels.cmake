# A function keeps the policies of its definition, which must not be those of an older project.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

# tilewright_add_kernels(TARGET SOURCES FILE... [SCHEDULE FILE] [OPTIONS OPTION...])
#
# Adds the optimized C of .tw, MLIR and C files to a target. It can then include NAME.h for NAME.tw or
# NAME.mlir. A model's weights go to NAME.weights in the current binary directory.
function(tilewright_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" SCHEDULE "SOURCES;OPTIONS")
  if(NOT given_SOURCES OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: tilewright_add_kernels(TARGET SOURCES FILE... [SCHEDULE FILE] [OPTIONS OPTION...])")
  endif()
  if(NOT TARGET Tilewright::tilewright)
    message(FATAL_ERROR "tilewright_add_kernels needs the program, and this Tilewright was built without Clang")
  endif()
  if(given_SCHEDULE)
    cmake_path(ABSOLUTE_PATH given_SCHEDULE)
    list(APPEND given_OPTIONS --schedule ${given_SCHEDULE})
  endif()

  set(directory ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  set(database ${CMAKE_BINARY_DIR}/compile_commands.json)
  set(extractor ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/TilewrightCommand.cmake)
  set(outputs)
  set(languages)
  file(MAKE_DIRECTORY ${directory})

  foreach(source IN LISTS given_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY name)
    cmake_path(GET source PARENT_PATH beside)
    # Files of one name may lie in several directories.
    string(SHA1 place ${source})
    string(SUBSTRING ${place} 0 8 place)
    if(source MATCHES "\\.(cpp|cc|cxx|c\\+\\+|cp|CPP|C)$")
      set(output ${directory}/${name}.${place}.cpp)
      list(APPEND languages CXX)
    elseif(CMAKE_C_COMPILER_LOADED)
      set(output ${directory}/${name}.${place}.c)
      list(APPEND languages C)
    else()
      message(FATAL_ERROR "tilewright_add_kernels makes C files; add C to the project's languages")
    endif()
    set(compile Tilewright::tilewright compile ${source} ${given_OPTIONS})
    set(command)
    set(weights)
    if(source MATCHES "\\.mlir(bc)?$")
      set(weights --weights ${CMAKE_CURRENT_BINARY_DIR}/${name}.weights)
    endif()
    if(weights OR source MATCHES "\\.tw$")
      add_custom_command(
        OUTPUT ${directory}/${name}.h
        COMMAND ${compile} --emit header -o ${directory}/${name}.h
        DEPENDS ${source} ${given_SCHEDULE} Tilewright::tilewright
        VERBATIM)
      list(APPEND outputs ${directory}/${name}.h)
    elseif(NOT "-p" IN_LIST given_OPTIONS)
      # Only the generator knows all that the target, its directory and its libraries add to a command.
      set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)
      set(command ${output}.json)
      add_custom_command(
        OUTPUT ${command}
        COMMAND ${CMAKE_COMMAND} -DDATABASE=${database} -DGENERATED=${output} -DSOURCE=${source}
                -DCONFIGURATION=$<CONFIG> -DOUTPUT=${command} -P ${extractor}
        DEPENDS ${database} ${extractor}
        VERBATIM)
      list(APPEND compile -p ${command})
    endif()
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${compile} ${weights} -o ${output} --depfile ${output}.d
      DEPENDS ${source} ${command} Tilewright::tilewright
      DEPFILE ${output}.d
      VERBATIM)
    list(APPEND outputs ${output})
    set_source_files_properties(${output} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS -iquote${beside})
  endforeach()
  target_sources(${target} PRIVATE ${outputs})

  # A custom command only serves the targets of its own directory.
  get_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    string(SHA1 call "${outputs}")
    string(SUBSTRING ${call} 0 8 call)
    set(generator ${target}_kernels_${call})
    add_custom_target(${generator} DEPENDS ${outputs})
    # The target's other dependencies may make headers that the sources include.
    get_target_property(earlier ${target} MANUALLY_ADDED_DEPENDENCIES)
    if(earlier)
      add_dependencies(${generator} ${earlier})
    endif()
    add_dependencies(${target} ${generator})
    set_source_files_properties(${outputs} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
  endif()

  list(REMOVE_DUPLICATES languages)
  find_package(OpenMP REQUIRED COMPONENTS ${languages})
  list(TRANSFORM languages PREPEND OpenMP::OpenMP_ OUTPUT_VARIABLE libraries)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${directory}>)
  target_link_libraries(${target} PRIVATE ${libraries} m)
endfunction()

cmake_policy(POP)
