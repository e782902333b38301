# Each test_NAME.c here is one program. A test that needs more has a folder with a CMakeLists.txt.
add_library(sigmote_verify_check INTERFACE)
target_include_directories(sigmote_verify_check INTERFACE . ../src)
target_link_libraries(sigmote_verify_check INTERFACE sigmote_verify sigmote_check)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  add_executable(${name} ${test})
  target_link_libraries(${name} PRIVATE sigmote_verify_check)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS folders)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
