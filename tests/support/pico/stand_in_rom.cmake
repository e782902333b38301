# The emulator has no boot ROM, so the example takes these routines from the compiler instead.
cmake_language(DEFER CALL pico_set_bit_ops_implementation lm35 compiler)
cmake_language(DEFER CALL pico_set_double_implementation lm35 compiler)
cmake_language(DEFER CALL pico_set_float_implementation lm35 compiler)
cmake_language(DEFER CALL pico_set_mem_ops_implementation lm35 compiler)
