add_library(sigmote_audit STATIC digest.c extremes.c layout.c)
target_include_directories(sigmote_audit PUBLIC include)
target_compile_options(sigmote_audit PRIVATE -O2)
