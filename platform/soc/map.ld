/* The addresses of rtl/soc/soc.sv. The sizes are also in src/sigmote/soc/image.py. */
MEMORY {
    ROM (rx) : ORIGIN = 0, LENGTH = 32K
    IMAGE (rwx) : ORIGIN = 0x80000000, LENGTH = 112K
    STACK (rw) : ORIGIN = 0x8001c000, LENGTH = 16K
}

image_start = ORIGIN(IMAGE);
stack_top = ORIGIN(STACK) + LENGTH(STACK);
uart = 0x10000000;
chip_status = 0x10000004;
chip_sleep = 0x10000008;
chip_lock = 0x1000000c;
chip_fuses = 0x10000100;
chip_signer = 0x10000200;
chip_flash = 0x20000000;
soc_page = 0x2001f000;
