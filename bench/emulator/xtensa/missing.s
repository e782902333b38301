/* The ESP32's instructions that the ESP8266's assembler lacks. It reads this before each file. */
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    .set .Lnumber_a\number, \number
    .endr

.macro muluh r, s, t
    .byte .Lnumber_\t << 4, .Lnumber_\r << 4 | .Lnumber_\s, 0xa2
.endm

.macro mulsh r, s, t
    .byte .Lnumber_\t << 4, .Lnumber_\r << 4 | .Lnumber_\s, 0xb2
.endm

.macro entry s, size
    .byte 0x36, ((\size) / 8 & 15) << 4 | .Lnumber_\s, (\size) / 128
.endm

.macro movsp t, s
    .byte .Lnumber_\t << 4, 0x10 | .Lnumber_\s, 0
.endm

.macro callx8 s
    .byte 0xe0, .Lnumber_\s, 0
.endm

.macro retw
    .byte 0x90, 0, 0
.endm

.macro retw.n
    .byte 0x1d, 0xf0
.endm
