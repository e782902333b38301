# The vector back ends once more, over scalar intrinsics, so that they run on any CPU.
add_library(stand_ins STATIC stand_in.c stand_in_avx2.c stand_in_avx512.c stand_in_ifma.c)
target_compile_options(stand_ins PRIVATE -Wno-psabi)
target_link_libraries(stand_ins PUBLIC sigmote_verify_check)

add_executable(verify_driver driver.c)
target_link_libraries(verify_driver PRIVATE stand_ins)

foreach(name IN ITEMS lanes verifier table_cache threads)
  add_executable(test_batch_${name} test_${name}.c)
  target_link_libraries(test_batch_${name} PRIVATE stand_ins)
  add_test(NAME test_batch_${name} COMMAND test_batch_${name})
endforeach()
target_link_options(test_batch_verifier PRIVATE -Wl,--wrap=aligned_alloc)
