add_library(sigmote_flash STATIC chip.c stored_key.c)
add_library(sigmote::flash ALIAS sigmote_flash)
target_include_directories(sigmote_flash PUBLIC include PRIVATE ../../src)
target_link_libraries(sigmote_flash PUBLIC sigmote)
