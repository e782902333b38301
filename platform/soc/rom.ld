INCLUDE map.ld
ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) } > ROM
    .data : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.* COMMON) } > STACK
}

ASSERT(SIZEOF(.data) == 0, "the boot ROM may have no variables but those on its stack")
thread_storage = 0;
zeroed_start = 0;
zeroed_end = 0;
