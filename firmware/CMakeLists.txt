# Firmware for QEMU's machines. See docs/device/firmware.md.
cmake_minimum_required(VERSION 3.22)
set(BOARD cortex-m4 CACHE STRING "A folder in boards/")
set(LWIP_SOURCE "" CACHE PATH "lwIP 2.1 or later; without it, only `budget` is built")
set(SIGMOTE_PROFILE tiny CACHE STRING "tiny, balanced or fast")
set(board ${CMAKE_CURRENT_LIST_DIR}/boards/${BOARD})

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
include(${board}/compiler.cmake)
project(firmware LANGUAGES C ASM)
add_compile_options(-Os -ffunction-sections -fdata-sections)
if(DUMP_TYPES) # For bench/stack_bound.py. A compiler cache would not bring these files back.
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-fdump-tree-optimized>)
  set(CMAKE_C_COMPILER_LAUNCHER "")
endif()
add_link_options(-nostartfiles -Wl,--gc-sections -T${board}/memory.ld
                 -T${CMAKE_CURRENT_LIST_DIR}/sections.ld)

if(LWIP_SOURCE)
  file(GLOB upstream ${LWIP_SOURCE}/src/core/*.c ${LWIP_SOURCE}/src/core/ipv4/*.c)
  add_library(lwip STATIC ${upstream} ${LWIP_SOURCE}/src/netif/ethernet.c)
  target_include_directories(lwip SYSTEM PUBLIC lwip ${LWIP_SOURCE}/src/include)
endif()
add_subdirectory(../sdk sdk EXCLUDE_FROM_ALL)

add_compile_options(-Wall -Wextra -Wshadow)
include_directories(.)
add_executable(budget EXCLUDE_FROM_ALL budget.c start.c ${board}/cpu.S)
target_link_libraries(budget PRIVATE sigmote)

if(LWIP_SOURCE)
  file(GLOB drivers ${board}/*.c ${board}/*.S)
  add_executable(logger logger.c console.c flash.c host.c network.c sensor.c start.c ${drivers})
  target_link_libraries(logger PRIVATE sigmote::lwip)
endif()
