# Each test_NAME.c in the calling folder is one program, linked to `library`. A test that needs more
# has a folder with a CMakeLists.txt.
function(sigmote_add_tests library)
  file(GLOB tests CONFIGURE_DEPENDS test_*.c)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    add_executable(${name} ${test})
    target_link_libraries(${name} PRIVATE ${library})
    add_test(NAME ${name} COMMAND ${name})
  endforeach()

  file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(part IN LISTS folders)
    cmake_path(GET part PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

add_library(sigmote_check INTERFACE)
target_include_directories(sigmote_check INTERFACE . ../src)
target_link_libraries(sigmote_check INTERFACE sigmote)
sigmote_add_tests(sigmote_check)
