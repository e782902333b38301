cmake_minimum_required(VERSION 3.22)
set(PICO_SDK_PATH $ENV{PICO_SDK_PATH} CACHE PATH "The Raspberry Pi Pico SDK")
include(${PICO_SDK_PATH}/pico_sdk_init.cmake)
project(lm35 C CXX ASM)
pico_sdk_init()
add_subdirectory(../../.. sigmote EXCLUDE_FROM_ALL)

set(LM35_RELAY_KEY "" CACHE STRING "The relay_key that sigmote relay prints")
set(LM35_CONTRACT "" CACHE STRING "The registry, from sigmote deploy")
set(LM35_CHAIN_ID 1337 CACHE STRING "Chain id")
set_property(SOURCE main.c PROPERTY COMPILE_DEFINITIONS
  RELAY_KEY="${LM35_RELAY_KEY}" CONTRACT="${LM35_CONTRACT}" CHAIN_ID=${LM35_CHAIN_ID})

add_executable(lm35 main.c serial.c)
target_link_libraries(lm35 PRIVATE sigmote::pico pico_stdlib hardware_adc)
set_target_properties(lm35 PROPERTIES LINKER_LANGUAGE C)
target_compile_definitions(lm35 PRIVATE PICO_CXX_DISABLE_ALLOCATION_OVERRIDES=1
                                        PICO_STACK_SIZE=4096)
pico_add_extra_outputs(lm35)
