set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb --specs=nano.specs")
set(CMAKE_ASM_FLAGS_INIT "-mcpu=cortex-m4 -mthumb")
