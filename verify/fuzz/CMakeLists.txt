# Each fuzz_NAME.c is one libFuzzer target; seeds/NAME/ helps it where that exists.
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(target IN LISTS targets)
  cmake_path(GET target STEM name)
  add_executable(${name} ${target})
  target_include_directories(${name} PRIVATE ../src ../../sdk/src ../../sdk/tests)
  target_link_libraries(${name} PRIVATE sigmote_verify)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
