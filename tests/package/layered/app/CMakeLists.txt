add_library(settings INTERFACE)
target_compile_options(settings INTERFACE "SHELL:-D OFFSET=2" -funsigned-char)

add_executable(app main.c)
set_target_properties(app PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(app PRIVATE -Wall -Wno-unknown-pragmas -fipa-pta $<$<COMPILE_LANGUAGE:C>:-DSTEP=${STEP}>)
target_link_libraries(app PRIVATE settings)
