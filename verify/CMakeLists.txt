set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes
                    $<$<BOOL:${SIGMOTE_TESTS}>:-Werror>)

# No file needs a flag of its own, so that cgo can compile the same sources.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(sigmote_verify STATIC ${sources})
add_library(sigmote::verify ALIAS sigmote_verify)
target_include_directories(sigmote_verify PUBLIC include PRIVATE src ../sdk/src)
target_link_libraries(sigmote_verify PUBLIC sigmote -pthread)

if(SIGMOTE_TESTS)
  add_subdirectory(tests)
endif()
if(SIGMOTE_FUZZ)
  add_subdirectory(fuzz)
endif()
