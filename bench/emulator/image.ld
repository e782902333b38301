/* No start-up code: the emulator loads each section where it runs. */
SECTIONS {
    .text 0x10000 : { *(.literal .literal.*) *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.*) }
    . = 0x20000000;
    .data : { *(.data .data.* .sdata .sdata.*) }
    .bss : { *(.bss .bss.* .sbss .sbss.* COMMON) }
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame) }
}
