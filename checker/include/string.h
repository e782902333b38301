/* All of the C library that the SDK needs. checker/libc.c has it for WebAssembly. */
#ifndef SIGMOTE_CHECKER_STRING_H
#define SIGMOTE_CHECKER_STRING_H

#include <stddef.h>

void *memcpy(void *out, const void *in, size_t size);
void *memmove(void *out, const void *in, size_t size);
void *memset(void *out, int byte, size_t size);
int memcmp(const void *one, const void *other, size_t size);
size_t strlen(const char *text);

#endif
