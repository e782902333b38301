/* QEMU's virt, which starts at the foot of its RAM. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 1M
    RAM (rw) : ORIGIN = 0x80100000, LENGTH = 1M
}

mtimecmp = 0x02004000;
mtime = 0x0200bff8;
uart = 0x10000000;
virtio = 0x10001000;
