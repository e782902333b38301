/* The last 64 KiB of a ROM of 1 MiB. It copies the rest to RAM, and calls that in 64-bit mode with
 * AVX-512 on. */
#define ROM 0xf0000
#define PAGES 0x1000

    .code16
base:
    cli
    lgdtl   %cs:(descriptor - base)
    mov     $0x11, %eax
    mov     %eax, %cr0
    ljmpl   $8, $(ROM + protected - base)

    .code32
protected:
    mov     $16, %eax
    mov     %eax, %ds
    mov     %eax, %es
    mov     %eax, %ss
    mov     $0xfff00000, %esi
    mov     $ENTRY, %edi
    mov     $0xf0000, %ecx
    rep movsb
    mov     $PAGES, %edi                        /* RAM does not start out zero. */
    mov     $0x3000, %ecx
    xor     %eax, %eax
    rep stosb
    movl    $(PAGES + 0x1003), PAGES            /* The first GiB maps to itself. */
    movl    $(PAGES + 0x2003), PAGES + 0x1000
    xor     %ecx, %ecx
1:  imul    $0x200000, %ecx, %eax
    or      $0x83, %eax
    mov     %eax, PAGES + 0x2000(, %ecx, 8)
    inc     %ecx
    cmp     $512, %ecx
    jne     1b
    mov     $PAGES, %eax
    mov     %eax, %cr3
    mov     $0x40620, %eax                      /* PAE, SSE and XSAVE */
    mov     %eax, %cr4
    xor     %ecx, %ecx
    xor     %edx, %edx
    mov     $0xe7, %eax                         /* The vector registers and masks */
    xsetbv
    mov     $0xc0000080, %ecx
    mov     $0x100, %eax                        /* Long mode */
    wrmsr
    mov     $0x80000013, %eax
    mov     %eax, %cr0
    ljmp    $24, $(ROM + wide - base)

    .code64
wide:
    mov     $STACK, %esp
    mov     $ENTRY, %eax
    call    *%rax
    ud2                                         /* With no handlers, any fault ends the run. */

    .p2align 3
segments:
    .quad   0, 0x00cf9b000000ffff, 0x00cf93000000ffff, 0x00af9b000000ffff
descriptor:
    .word   31
    .long   ROM + segments - base

    .org    0xfff0
    .code16
    ljmp    $(ROM >> 4), $0
    .org    0x10000
