if(TARGET sigmote_mbedtls AND NOT SIGMOTE_MBEDTLS_TARGET)
  add_executable(test_arena test_arena.c)
  target_link_libraries(test_arena PRIVATE sigmote_check sigmote_mbedtls)
  add_test(NAME test_arena COMMAND test_arena)
endif()

# tests/net/test_tls.py runs this against OpenSSL.
if(TARGET sigmote_mbedtls AND TARGET sigmote_posix)
  add_executable(tls_client tls_client.c)
  target_link_libraries(tls_client PRIVATE sigmote_check sigmote_mbedtls sigmote_posix)
endif()
