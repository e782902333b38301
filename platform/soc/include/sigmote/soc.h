/* What the SoC in RTL has beyond sigmote/board.h. See docs/hardware/soc.md. */
#ifndef SIGMOTE_SOC_H
#define SIGMOTE_SOC_H

#include <sigmote/board.h>

#define SOC_PAGE_SIZE 4096

/* The flash's last page, which keeps what is written to it. Its bytes are 0xff at first. */
extern uint8_t soc_page[SOC_PAGE_SIZE];

#endif
