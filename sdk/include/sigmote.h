/* All that a device needs to put its readings on a ledger. Three calls do the everyday work:
 * `sigmote_device_start` once, `sigmote_outbox_append_now` for each reading, and
 * `sigmote_client_poll` to deliver. examples/first_reading is a whole program.
 *
 * Codecs, hashes and each ledger's own requests have their headers in sigmote/, and a board's port
 * has its own. */
#ifndef SIGMOTE_H
#define SIGMOTE_H

/* The builds of the library and of the Python package take their version from here. */
#define SIGMOTE_VERSION_MAJOR 0
#define SIGMOTE_VERSION_MINOR 1
#define SIGMOTE_VERSION_PATCH 0

#define SIGMOTE_DIGITS_(number) #number
#define SIGMOTE_DOTTED_(a, b, c) SIGMOTE_DIGITS_(a) "." SIGMOTE_DIGITS_(b) "." SIGMOTE_DIGITS_(c)
#define SIGMOTE_VERSION \
    SIGMOTE_DOTTED_(SIGMOTE_VERSION_MAJOR, SIGMOTE_VERSION_MINOR, SIGMOTE_VERSION_PATCH)

/* Start a device on a ledger or a relay. */
#include <sigmote/device.h>

/* Store readings, also from an interrupt handler. */
#include <sigmote/outbox.h>

#include <sigmote/inbox.h>

/* Store text and units with them. */
#include <sigmote/text.h>

/* Deliver them, and say what holds them up. */
#include <sigmote/client.h>

#include <sigmote/status.h>

/* Keep every poll short, on a slow core. */
#include <sigmote/sliced.h>

/* Or deliver them in small frames, over CoAP, MQTT or a radio. */
#include <sigmote/frames.h>

/* Make a key, and the line that registers it. */
#include <sigmote/ecdsa.h>
#include <sigmote/enrol.h>

/* What a board supplies. */
#include <sigmote/port.h>

/* A device for an Ethereum node alone. */
#include <sigmote/eth_device.h>

#endif
