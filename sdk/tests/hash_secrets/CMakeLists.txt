# tests/hashes/test_firmware.py runs this under Valgrind.
add_executable(hash_secrets hash_secrets.c)
target_link_libraries(hash_secrets PRIVATE unsanitized)
