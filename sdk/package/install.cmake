# Installs the libraries that need nothing but libc, for find_package and for pkg-config.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

foreach(library IN ITEMS sigmote sigmote_callback sigmote_flash sigmote_posix sigmote_verify)
  if(NOT TARGET ${library})
    continue()
  endif()
  get_target_property(folder ${library} SOURCE_DIR)
  string(REPLACE "sigmote_" "" name ${library})
  set_target_properties(${library} PROPERTIES
    EXPORT_NAME ${name}
    INTERFACE_INCLUDE_DIRECTORIES $<BUILD_INTERFACE:${folder}/include>)
  install(TARGETS ${library} EXPORT sigmote INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ${folder}/include/ TYPE INCLUDE)
  string(PREPEND sigmote_pc_libraries " -l${library}")
endforeach()

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/sigmote)
install(EXPORT sigmote NAMESPACE sigmote:: FILE sigmote-config.cmake DESTINATION ${destination})
write_basic_package_version_file(sigmote-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sigmote-config-version.cmake DESTINATION ${destination})

# Relative to the .pc file, so that `cmake --install --prefix` and a moved folder both work.
file(RELATIVE_PATH sigmote_pc_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/sigmote.pc.in sigmote.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sigmote.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
