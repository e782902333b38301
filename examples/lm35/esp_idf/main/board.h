#ifndef LM35_BOARD_H
#define LM35_BOARD_H

#include <stdbool.h>

/* Joins the network, again whenever it is lost, and sets the clock. It does not wait. */
void wifi_start(void);

void lm35_start(void);
bool lm35_read(int *millivolts);

#endif
