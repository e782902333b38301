# The bare-metal RV32 SoC's program, and the library that a user's own program links with.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
include(../../firmware/boards/rv32/compiler.cmake)
project(rv32 LANGUAGES C ASM)
add_compile_options(-O2 -Wall -Wextra -Wshadow -ffunction-sections -fdata-sections)

set(sdk ../../sdk)
file(GLOB_RECURSE sdk_sources ${sdk}/src/*.c ${sdk}/src/*.S)
list(FILTER sdk_sources EXCLUDE REGEX "/sdk/src/(client|device|net|store)/|/sdk/src/ledger/[^/]*/link/|/(arm|x86_64)/[^/]*$")
file(GLOB drivers ${sdk}/providers/tile/*.c ${sdk}/providers/signer/*.c)
add_library(board STATIC start.S board.c console.c ${sdk_sources} ${drivers})
# An accelerator is held against the fastest software that we have.
target_compile_definitions(board PRIVATE SIGMOTE_PROFILE=fast)
target_include_directories(board PUBLIC include ../include
                           ${sdk}/include ${sdk}/src ${sdk}/providers/tile/include
                           ${sdk}/providers/signer/include)

add_executable(workloads.elf workloads.c crypto.c block.c)
target_link_libraries(workloads.elf PRIVATE board)
target_link_options(workloads.elf PRIVATE -nostartfiles -Wl,--gc-sections,--no-warn-rwx-segments
                    -T${CMAKE_CURRENT_LIST_DIR}/image.ld)
