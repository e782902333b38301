/* What compiled C calls. */
    .globl  memcpy, memmove, memset, memcmp
memcpy:
memmove:                                        /* Nothing here moves upward. */
    mov     %rdi, %rax
    mov     %rdx, %rcx
    rep movsb
    ret
memset:
    mov     %rdi, %r8
    mov     %esi, %eax
    mov     %rdx, %rcx
    rep stosb
    mov     %r8, %rax
    ret
memcmp:                                         /* Only equality is asked. */
    mov     %rdx, %rcx
    xor     %eax, %eax
    repe cmpsb
    setne   %al
    ret

    .section .note.GNU-stack, "", @progbits
