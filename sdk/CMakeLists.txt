set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes
                    $<$<BOOL:${SIGMOTE_TESTS}>:-Werror>)

# Every file compiles for every target: code for one CPU guards itself with #if.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.S)
add_library(sigmote STATIC ${sources})
add_library(sigmote::sigmote ALIAS sigmote)
target_include_directories(sigmote PUBLIC include PRIVATE src)
target_compile_options(sigmote PRIVATE -ffunction-sections -fdata-sections)
set(SIGMOTE_PROFILE "" CACHE STRING "Flash against speed: tiny, balanced or fast")
target_compile_definitions(sigmote PRIVATE
  $<$<BOOL:${SIGMOTE_TESTS}>:SIGMOTE_INVARIANTS>
  $<$<BOOL:${SIGMOTE_PROFILE}>:SIGMOTE_PROFILE=${SIGMOTE_PROFILE}>
  $<$<BOOL:${SIGMOTE_CURVE_TABLE_KB}>:SIGMOTE_CURVE_TABLE_KB=${SIGMOTE_CURVE_TABLE_KB}>)
target_compile_definitions(sigmote PUBLIC
  $<$<BOOL:${SIGMOTE_MAX_FLIGHTS}>:SIGMOTE_MAX_FLIGHTS=${SIGMOTE_MAX_FLIGHTS}>)

# Ports and providers need something beyond freestanding C, so each is a library of its own, and
# each decides whether it can be built here.
file(GLOB parts CONFIGURE_DEPENDS ports/*/CMakeLists.txt providers/*/CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

if(SIGMOTE_TESTS)
  add_subdirectory(tests)
endif()
if(SIGMOTE_FUZZ)
  add_subdirectory(fuzz)
endif()
