/* What lwIP asks of a compiler. Its defaults would link printf, and so malloc. */
#ifndef FIRMWARE_LWIP_CC_H
#define FIRMWARE_LWIP_CC_H

_Noreturn void halt(const char *reason);

#define LWIP_NO_CTYPE_H 1
#define LWIP_PLATFORM_DIAG(message)
#define LWIP_PLATFORM_ASSERT(message) halt(message)

#endif
