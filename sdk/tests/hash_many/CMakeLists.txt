set(wide wide_f1600.c wide_keccak256.c wide_sha256.c)
add_executable(test_hash_many test_hash_many.c ${wide})
target_link_libraries(test_hash_many PRIVATE sigmote_check)
add_test(NAME test_hash_many COMMAND test_hash_many)
# Unrolled, the wide engines take long to compile under the sanitizers.
set_source_files_properties(${wide} PROPERTIES COMPILE_DEFINITIONS UNROLLED=)
