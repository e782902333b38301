# The Python extension: every public header of the libraries below, through cffi.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

add_subdirectory(audit)
add_subdirectory(measure)
add_subdirectory(scan)

set(libraries sigmote sigmote_posix sigmote_audit sigmote_measure sigmote_scan sigmote_verify)
set(folders "")
set(headers "")
foreach(library IN LISTS libraries)
  get_target_property(folder ${library} SOURCE_DIR)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/include/*.h)
  list(APPEND folders ${folder}/include)
  list(APPEND headers ${found})
endforeach()

add_custom_command(
  OUTPUT _sdk.c
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate.py _sdk.c ${CMAKE_C_COMPILER}
          ${folders}
  DEPENDS generate.py ${headers})

python_add_library(_sdk MODULE WITH_SOABI _sdk.c)
target_link_libraries(_sdk PRIVATE ${libraries})
# The glue only converts arguments, and there is much of it.
target_compile_options(_sdk PRIVATE -O1)
install(TARGETS _sdk DESTINATION sigmote COMPONENT python)

file(GLOB calls CONFIGURE_DEPENDS calls/*.c)
python_add_library(_calls MODULE WITH_SOABI ${calls})
target_link_libraries(_calls PRIVATE sigmote)
set_target_properties(_calls PROPERTIES C_VISIBILITY_PRESET hidden)
install(TARGETS _calls DESTINATION sigmote COMPONENT python)
