include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/Tilewright)
set(pkgconfig_directory ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
# Every path is relative, so that the prefix can move.
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(tilewright_pkgconfig name description libraries)
  configure_file(tilewright.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${pkgconfig_directory})
endfunction()

install(TARGETS tilewright_core EXPORT Tilewright INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/samples
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tilewright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tilewright)
tilewright_pkgconfig(tilewright "${PROJECT_DESCRIPTION}" -ltilewright)
install(EXPORT Tilewright NAMESPACE Tilewright:: FILE TilewrightCore.cmake DESTINATION ${package_directory})

if(TARGET tilewright-mlir)
  # Debian keeps libMLIR where the loader does not look.
  set_target_properties(tilewright-mlir PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries_from_programs};${MLIR_PREFIX}/lib")
  install(TARGETS tilewright-mlir)
endif()

if(TILEWRIGHT_WITH_CLANG)
  set_target_properties(tilewright_c PROPERTIES INSTALL_RPATH $ORIGIN)
  set_target_properties(tilewright PROPERTIES INSTALL_RPATH $ORIGIN/${libraries_from_programs})
  install(TARGETS tilewright_c tilewright EXPORT TilewrightC)
  install(EXPORT TilewrightC NAMESPACE Tilewright:: DESTINATION ${package_directory})
  tilewright_pkgconfig(tilewright-c "Tilewright with its C front end" "-ltilewright-c -ltilewright")
  install(FILES tilewright.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES completion.bash RENAME tilewright DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  # The front end reads Clang's own headers and its omp.h, which no symbol shows.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${llvm_major}-dev, libomp-${llvm_major}-dev")
endif()

write_basic_package_version_file(TilewrightConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES TilewrightConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TilewrightConfigVersion.cmake
              ${PROJECT_SOURCE_DIR}/cmake/TilewrightKernels.cmake ${PROJECT_SOURCE_DIR}/cmake/TilewrightCommand.cmake
        DESTINATION ${package_directory})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME tilewright)
  set(CPACK_PACKAGE_CONTACT "The Tilewright project")
  set(CPACK_PACKAGE_DESCRIPTION "Turns plain C loops and tensor ops into tiled, vectorized OpenMP C that keeps
the source's order of operations. Holds the program, the C++ libraries and their headers.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev")
  include(CPack)
endif()
