/* No start-up code: the emulator loads each section where it runs. */
SECTIONS {
    .text 0x10000 : { *(.literal .literal.*) *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.*) }
    . = 0x20000000;
    .data : { *(.data .data.* .sdata .sdata.*) }
    .bss : { *(.bss .bss.* .sbss .sbss.* COMMON) }
    .uncounted 0x30000000 : { *(.uncounted.literal) *(.uncounted) }
    .uncounted.stack 0x30010000 : { *(.uncounted.stack) }
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame) }
}
