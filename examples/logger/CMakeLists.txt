add_executable(example_logger logger.c)
set_target_properties(example_logger PROPERTIES OUTPUT_NAME logger)
target_link_libraries(example_logger PRIVATE sigmote::posix sigmote::mbedtls)
