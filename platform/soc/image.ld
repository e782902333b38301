INCLUDE map.ld
ENTRY(reset)
EXTERN(stdout) /* picolibc asks for it after libboard.a has been read. */

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > IMAGE
    .data : { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) } > IMAGE
    .tdata : ALIGN(16) { thread_storage = .; *(.tdata .tdata.* .tbss .tbss.*) } > IMAGE
    .bss (NOLOAD) : ALIGN(16) {
        zeroed_start = .; *(.bss .bss.* .sbss .sbss.* COMMON) . = ALIGN(16); zeroed_end = .;
    } > IMAGE
}

__heap_start = zeroed_end;
__heap_end = ORIGIN(STACK);
