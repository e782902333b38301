add_library(sigmote_callback STATIC callback_key.c)
add_library(sigmote::callback ALIAS sigmote_callback)
target_include_directories(sigmote_callback PUBLIC include PRIVATE ../../src)
target_link_libraries(sigmote_callback PUBLIC sigmote)
