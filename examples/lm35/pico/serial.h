/* The serial port as a radio. gateway.py is its other end, and either sends lines of text:
 *
 *     frame HEX     a datagram
 *     time          from the board, while its clock is unset
 *     time MS       the answer: milliseconds since 1970
 */
#ifndef LM35_SERIAL_H
#define LM35_SERIAL_H

#include <sigmote/datagram.h>
#include <stdbool.h>

const sigmote_datagram *serial_open(void);

/* Takes in what has come. True if the device has something new to see to. */
bool serial_poll(void);

#endif
