add_library(sigmote_scan STATIC cell.c prints.c row.c split.c time.c)
target_include_directories(sigmote_scan PUBLIC include)
target_compile_options(sigmote_scan PRIVATE -O3 -Wall -Wextra)
# As one unit, with no symbol that could be replaced, the small functions are inlined.
set_target_properties(sigmote_scan PROPERTIES UNITY_BUILD ON C_VISIBILITY_PRESET hidden)

if(SIGMOTE_FUZZ)
  add_executable(fuzz_scan fuzz/fuzz_scan.c)
  target_link_libraries(fuzz_scan PRIVATE sigmote_scan)
  target_link_options(fuzz_scan PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_scan PROPERTIES RUNTIME_OUTPUT_DIRECTORY fuzz)
endif()
