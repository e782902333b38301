/* Follows a board's memory.ld, which gives FLASH and RAM. */
ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    /* First in RAM, so that an overflow faults instead of overwriting data. */
    .stack (NOLOAD) : ALIGN(16) { stack_limit = .; . += 8K; stack_top = .; } > RAM
    .data : ALIGN(8) { data_start = .; *(.data .data.* .sdata .sdata.*) } > RAM AT > FLASH
    data_size = SIZEOF(.data);
    data_image = LOADADDR(.data);
    .bss (NOLOAD) : ALIGN(8) { bss_start = .; *(.bss .bss.* .sbss .sbss.* COMMON) } > RAM
    bss_size = SIZEOF(.bss);
}
