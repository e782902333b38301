find_package(Threads REQUIRED)
add_library(sigmote_measure STATIC measure.c)
target_include_directories(sigmote_measure PUBLIC include)
target_compile_options(sigmote_measure PRIVATE -O2)
target_link_libraries(sigmote_measure PUBLIC sigmote Threads::Threads)

set(sdk ${PROJECT_SOURCE_DIR}/sdk)
file(GLOB hashes CONFIGURE_DEPENDS ${sdk}/src/crypto/hash/*.c)
add_library(portable_hashes STATIC ${hashes} ${sdk}/src/base/cpu.c ${sdk}/src/base/io.c)
target_include_directories(portable_hashes PRIVATE ${sdk}/include ${sdk}/src)
target_compile_options(portable_hashes PRIVATE -DSIGMOTE_PORTABLE -ffunction-sections -fdata-sections)

# Code sizes are measured now, since whoever installs the wheel may have no linker.
add_custom_command(
  OUTPUT hash_sizes.json
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/hash_sizes.py hash_sizes.json
          ${CMAKE_C_COMPILER} ${sdk}/include/sigmote/hash.h host=$<TARGET_FILE:sigmote>
          host-portable=$<TARGET_FILE:portable_hashes>
  DEPENDS hash_sizes.py sigmote portable_hashes)
add_custom_target(hash_sizes ALL DEPENDS hash_sizes.json)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hash_sizes.json DESTINATION sigmote COMPONENT python)
