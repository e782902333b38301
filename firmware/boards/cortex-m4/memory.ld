/* QEMU's mps2-an386. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

uart = 0x40004000;
lan9118 = 0x40200000;
systick = 0xe000e010;
