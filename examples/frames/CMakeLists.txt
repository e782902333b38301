add_executable(example_frames frames.c)
set_target_properties(example_frames PROPERTIES OUTPUT_NAME frames)
target_link_libraries(example_frames PRIVATE sigmote::posix)
