/* The LAN9118, polled. */
#include "board.h"

extern volatile uint32_t lan9118[];

enum {
    RX_DATA = 0x00 / 4,
    TX_DATA = 0x20 / 4,
    RX_STATUS = 0x40 / 4,
    TX_CFG = 0x70 / 4,
    RX_FIFO_INF = 0x7c / 4,
    TX_FIFO_INF = 0x80 / 4,
    MAC_CSR_CMD = 0xa4 / 4,
    MAC_CSR_DATA = 0xa8 / 4
};
enum { MAC_CR = 1, MAC_ADDRH = 2, MAC_ADDRL = 3 };
enum { MAC_RXEN = 1 << 2, MAC_TXEN = 1 << 3, TX_ON = 1 << 1, TX_STATUS_MAY_OVERRUN = 1 << 2 };
enum { TX_LAST = 1 << 12, TX_FIRST = 1 << 13, TX_COMMAND_SIZE = 8 };
enum { RX_ERROR = 1 << 15, CRC_SIZE = 4 };
#define MAC_BUSY 0x80000000u

static void mac_write(uint32_t index, uint32_t value) {
    lan9118[MAC_CSR_DATA] = value;
    lan9118[MAC_CSR_CMD] = MAC_BUSY | index;
    while (lan9118[MAC_CSR_CMD] & MAC_BUSY) {
    }
}

void ethernet_init(const uint8_t address[6]) {
    mac_write(MAC_ADDRL,
              address[0] | address[1] << 8 | address[2] << 16 | (uint32_t)address[3] << 24);
    mac_write(MAC_ADDRH, address[4] | address[5] << 8);
    mac_write(MAC_CR, MAC_RXEN | MAC_TXEN);
    lan9118[TX_CFG] = TX_ON | TX_STATUS_MAY_OVERRUN;
}

void ethernet_send(const uint32_t frame[ETHERNET_FRAME_MAX / 4], size_t size) {
    size_t words = (size + 3) / 4;
    while ((lan9118[TX_FIFO_INF] & 0xffff) < TX_COMMAND_SIZE + 4 * words) {
    }
    lan9118[TX_DATA] = TX_FIRST | TX_LAST | size;
    lan9118[TX_DATA] = size;
    for (size_t i = 0; i < words; i++) {
        lan9118[TX_DATA] = frame[i];
    }
}

size_t ethernet_receive(uint32_t frame[ETHERNET_FRAME_MAX / 4]) {
    if ((lan9118[RX_FIFO_INF] >> 16 & 0xff) == 0) {
        return 0;
    }
    uint32_t status = lan9118[RX_STATUS];
    size_t size = status >> 16 & 0x3fff;
    for (size_t i = 0; i < (size + 3) / 4; i++) {
        uint32_t word = lan9118[RX_DATA];
        if (i < ETHERNET_FRAME_MAX / 4) {
            frame[i] = word;
        }
    }
    return status & RX_ERROR || size < CRC_SIZE || size > ETHERNET_FRAME_MAX ? 0 : size - CRC_SIZE;
}
