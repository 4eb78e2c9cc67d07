# A copy of isl in which every symbol has a prefix. libLLVM exports an isl of its own, and so may
# any program that embeds the library. poly/isl.h gives the sources the new names.
set(generated ${PROJECT_BINARY_DIR}/generated)
set(TILEWRIGHT_ISL ${generated}/libtilewright_isl.a)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ISL_LIBRARY})

if(${ISL_LIBRARY} IS_NEWER_THAN ${TILEWRIGHT_ISL} OR ${CMAKE_CURRENT_LIST_FILE} IS_NEWER_THAN ${TILEWRIGHT_ISL})
  execute_process(
    COMMAND ${CMAKE_NM} --extern-only --defined-only --format=just-symbols ${ISL_LIBRARY}
    OUTPUT_VARIABLE symbols
    ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" symbols "${symbols}")
  list(FILTER symbols INCLUDE REGEX "^[A-Za-z_0-9]+$")
  list(REMOVE_DUPLICATES symbols)

  list(TRANSFORM symbols REPLACE ".+" "\\0 tilewright_\\0\n" OUTPUT_VARIABLE pairs)
  # poly/meter.cpp defines the last two.
  file(WRITE ${generated}/isl_names.txt ${pairs} "stderr tilewright_isl_stderr\n"
                                        "__gmpz_mul tilewright_isl_multiply\n")
  list(FILTER pairs INCLUDE REGEX "^isl_")
  list(TRANSFORM pairs PREPEND "#define ")
  list(JOIN pairs "" macros)
  file(CONFIGURE OUTPUT ${generated}/isl_names.h CONTENT "${macros}")
  set(renamed ${generated}/renamed_isl.a)
  execute_process(COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${generated}/isl_names.txt ${ISL_LIBRARY}
                          ${renamed} COMMAND_ERROR_IS_FATAL ANY)

  # poly/meter.cpp counts the work in some functions, and then calls them under another name.
  execute_process(COMMAND ${CMAKE_AR} t ${renamed} OUTPUT_VARIABLE members COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" members "${members}")
  list(FILTER members INCLUDE REGEX "(^|-)(isl_seq|imath)\\.")
  set(metered isl_seq_cpy isl_seq_normalize mp_int_mul)
  list(TRANSFORM metered REPLACE ".+" "--redefine-sym=tilewright_\\0=tilewright_unmetered_\\0")
  foreach(member ${members})
    foreach(command "${CMAKE_AR};x;${renamed}" "${CMAKE_OBJCOPY};${metered}" "${CMAKE_AR};rs;${renamed}")
      execute_process(COMMAND ${command} ${member} WORKING_DIRECTORY ${generated} COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
  endforeach()
  file(RENAME ${renamed} ${TILEWRIGHT_ISL})
endif()
