/* Arduino finds a library by a header at the top of its src/. */
#ifndef SIGMOTE_ARDUINO_H
#define SIGMOTE_ARDUINO_H

#include <sigmote/enrol.h>
#include <sigmote/esp.h>
#include <sigmote/eth_device.h>

#endif
