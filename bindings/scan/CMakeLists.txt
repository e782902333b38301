add_library(sigmote_scan STATIC cell.c row.c split.c time.c)
target_include_directories(sigmote_scan PUBLIC include)
target_compile_options(sigmote_scan PRIVATE -O2 -Wall -Wextra)
