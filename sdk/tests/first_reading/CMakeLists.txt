# The example with one word changed, for tests/firmware/test_first_reading.py.
if(NOT TARGET sigmote_posix)
  return()
endif()
foreach(ledger relay sawtooth)
  add_executable(first_${ledger} ${PROJECT_SOURCE_DIR}/examples/first_reading/first_reading.c)
  target_compile_definitions(first_${ledger} PRIVATE sigmote_ledger_ethereum=sigmote_ledger_${ledger})
  target_link_libraries(first_${ledger} PRIVATE sigmote::posix)
endforeach()
