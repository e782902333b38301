add_executable(example_intkey intkey.c)
set_target_properties(example_intkey PROPERTIES OUTPUT_NAME intkey)
target_link_libraries(example_intkey PRIVATE sigmote::posix)
