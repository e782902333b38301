/* QEMU's virt, which starts at the foot of its RAM. */
ENTRY(reset)
EXTERN(stdout) /* picolibc asks for it after libboard.a has been read. */
MEMORY { RAM (rwx) : ORIGIN = 0x80000000, LENGTH = 224M }

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > RAM
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > RAM
    /* On pages of their own: QEMU is slow to write beside code. */
    .data : ALIGN(4K) { *(.data .data.* .sdata .sdata.*) } > RAM
    .tdata : ALIGN(16) { thread_storage = .; *(.tdata .tdata.* .tbss .tbss.*) } > RAM
    .bss (NOLOAD) : ALIGN(16) {
        *(.bss .bss.* .sbss .sbss.* COMMON .noinit)
        . = ALIGN(16) + 256K; stack_top = .;
        __heap_start = .; . += 16M; __heap_end = .;
    } > RAM
}

ram = ORIGIN(RAM);
ram_size = LENGTH(RAM);
control = 0x10200000;
uart = 0x10000000;
timer_alarm = 0x02004000;
timer_now = 0x0200bff8;
plic_priorities = 0x0c000000;
plic_enable = 0x0c002000;
plic_claim = 0x0c200004;
