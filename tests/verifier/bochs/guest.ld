SECTIONS {
    heap = 0x200000;
    . = 0x100000;
    .text : { KEEP(*(.entry)) *(.text*) }
    .data : { *(.rodata*) *(.data*) *(.got*) *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.note*) *(.eh_frame*) *(.init_array*) }
}
