set(CPU cortex-m4 CACHE STRING "The board also runs code for cortex-m0plus")
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=${CPU} -mthumb --specs=nano.specs")
set(CMAKE_ASM_FLAGS_INIT "-mcpu=${CPU} -mthumb")
