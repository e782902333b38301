#include "serial.h"
#include <hardware/irq.h>
#include <pico/stdlib.h>
#include <pico/util/queue.h>
#include <sigmote/frames.h>
#include <sigmote/hex.h>
#include <sigmote/pico.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DATAGRAM_SIZE = SIGMOTE_COAP_OVERHEAD + SIGMOTE_FRAME_MIN, QUEUED = 1024 };

static queue_t characters;
static uint8_t arrived[DATAGRAM_SIZE];
static size_t arrived_size;

/* A signature outlasts the port's own queue. What still overflows is a frame that was lost. */
static void on_characters(void) {
    while (uart_is_readable(uart_default)) {
        (void)queue_try_add(&characters, &(char){uart_getc(uart_default)});
    }
}

static void take_line(const char *line) {
    char *end;
    if (strncmp(line, "frame ", 6) == 0) {
        size_t digits = strlen(line + 6);
        bool good = digits / 2 <= sizeof arrived &&
                    sigmote_hex_decode(arrived, digits / 2, line + 6, digits) == SIGMOTE_OK;
        arrived_size = good ? digits / 2 : 0;
    } else if (strncmp(line, "time ", 5) == 0) {
        /* Thirteen digits, so that a line which lost one sets no clock. */
        int64_t ms = strtoll(line + 5, &end, 10);
        if (end == line + 18 && *end == '\0' && ms > 0 && ms < INT64_MAX / 2000000) {
            sigmote_pico_set_time(ms * 1000000);
        }
    }
}

bool serial_poll(void) {
    static char line[8 + 2 * DATAGRAM_SIZE];
    static size_t size;
    for (char next; arrived_size == 0 && queue_try_remove(&characters, &next);) {
        if (next == '\n' || next == '\r') {
            line[size] = '\0';
            size = 0;
            take_line(line);
            return true;
        }
        if (size < sizeof line - 1) {
            line[size++] = next;
        }
    }
    return arrived_size > 0;
}

static sigmote_status send_frame(void *context, const uint8_t *frame, size_t size) {
    (void)context;
    printf("frame ");
    for (size_t i = 0; i < size; i++) {
        printf("%02x", frame[i]);
    }
    printf("\n");
    return SIGMOTE_OK;
}

static sigmote_status receive_frame(void *context, size_t *received, uint8_t *out,
                                    size_t capacity) {
    (void)context;
    *received = arrived_size <= capacity ? arrived_size : 0;
    memcpy(out, arrived, *received);
    arrived_size = 0;
    return *received > 0 ? SIGMOTE_OK : SIGMOTE_PENDING;
}

const sigmote_datagram *serial_open(void) {
    static uint8_t buffer[DATAGRAM_SIZE];
    static const sigmote_datagram datagram = {
        .send = send_frame, .receive = receive_frame, .buffer = buffer, .size = sizeof buffer};
    stdio_init_all();
    queue_init(&characters, 1, QUEUED);
    irq_set_exclusive_handler(UART_IRQ_NUM(uart_default), on_characters);
    irq_set_enabled(UART_IRQ_NUM(uart_default), true);
    uart_set_irqs_enabled(uart_default, true, false);
    return &datagram;
}
