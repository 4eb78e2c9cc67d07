# Writes OUTPUT, a compilation database that gives SOURCE the command which DATABASE has for GENERATED.
# It stays untouched where that command is the same as before.
cmake_minimum_required(VERSION 3.20)

function(quote variable)
  string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" escaped "${${variable}}")
  set(${variable} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

quote(GENERATED)
quote(SOURCE)
file(READ "${DATABASE}" rest)
set(chosen "")
# string(JSON) would parse the whole database again for each entry.
while(TRUE)
  string(FIND "${rest}" "\"file\": ${GENERATED}" at)
  if(at EQUAL -1)
    break()
  endif()
  string(SUBSTRING "${rest}" 0 ${at} before)
  string(FIND "${before}" "\n{" begin REVERSE)
  string(SUBSTRING "${before}" ${begin} -1 entry)
  # A generator for several configurations has an entry for each.
  if(chosen STREQUAL "" OR entry MATCHES "CMAKE_INTDIR=[\\\\\"]+${CONFIGURATION}\\\\")
    set(chosen "${entry}")
  endif()
  math(EXPR at "${at} + 1")
  string(SUBSTRING "${rest}" ${at} -1 rest)
endwhile()
if(chosen STREQUAL "")
  message(FATAL_ERROR "${DATABASE} has no command for ${GENERATED}")
endif()

file(WRITE "${OUTPUT}.new" "[${chosen}\"file\": ${SOURCE}\n}\n]\n")
configure_file("${OUTPUT}.new" "${OUTPUT}" COPYONLY)
file(REMOVE "${OUTPUT}.new")
