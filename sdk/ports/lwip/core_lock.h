#ifndef SIGMOTE_LWIP_CORE_LOCK_H
#define SIGMOTE_LWIP_CORE_LOCK_H

#include <lwip/tcpip.h>

#if NO_SYS
#define LOCK()
#define UNLOCK()
#elif LWIP_TCPIP_CORE_LOCKING
#define LOCK() LOCK_TCPIP_CORE()
#define UNLOCK() UNLOCK_TCPIP_CORE()
#else
#error "With an RTOS, sigmote's lwIP port needs LWIP_TCPIP_CORE_LOCKING"
#endif

#endif
