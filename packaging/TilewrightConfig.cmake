# The components are core, and c, which holds the C front end and the program.
include(${CMAKE_CURRENT_LIST_DIR}/TilewrightCore.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TilewrightC.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/TilewrightKernels.cmake)

foreach(component IN LISTS Tilewright_FIND_COMPONENTS)
  if(TARGET Tilewright::${component})
    set(Tilewright_${component}_FOUND TRUE)
  elseif(Tilewright_FIND_REQUIRED_${component})
    set(Tilewright_FOUND FALSE)
    set(Tilewright_NOT_FOUND_MESSAGE "This Tilewright has no component '${component}'.")
  endif()
endforeach()
