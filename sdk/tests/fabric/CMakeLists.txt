# tests/fabric/test_network.py runs this against a real network.
if(TARGET sigmote_mbedtls AND TARGET sigmote_posix)
  add_executable(fabric_device fabric_device.c)
  target_link_libraries(fabric_device PRIVATE sigmote_check sigmote_mbedtls sigmote_posix)
endif()
