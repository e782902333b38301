/* lwIP on the board's Ethernet, at the address that QEMU's user network expects. */
#include "board.h"
#include "firmware.h"
#include <lwip/etharp.h>
#include <lwip/init.h>
#include <lwip/sys.h>
#include <lwip/timeouts.h>
#include <netif/ethernet.h>
#include <string.h>

static struct netif interface;
static uint32_t frame[ETHERNET_FRAME_MAX / 4];

u32_t sys_now(void) {
    return (u32_t)board_ticks_ms();
}

static err_t transmit(struct netif *from, struct pbuf *packet) {
    (void)from;
    ethernet_send(frame, pbuf_copy_partial(packet, frame, sizeof frame, 0));
    return ERR_OK;
}

static err_t set_up(struct netif *netif) {
    static const uint8_t address[ETH_HWADDR_LEN] = {0x52, 0x54, 0x00, 0x12, 0x34, 0x56};
    memcpy(netif->hwaddr, address, sizeof address);
    netif->hwaddr_len = sizeof address;
    netif->mtu = 1500;
    netif->flags = NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP | NETIF_FLAG_LINK_UP;
    netif->output = etharp_output;
    netif->linkoutput = transmit;
    ethernet_init(address);
    return ERR_OK;
}

void network_init(void) {
    ip4_addr_t address, mask;
    IP4_ADDR(&address, 10, 0, 2, 15);
    IP4_ADDR(&mask, 255, 255, 255, 0);
    lwip_init();
    netif_set_up(netif_add(&interface, &address, &mask, NULL, NULL, set_up, ethernet_input));
}

void network_poll(void) {
    u16_t size;
    while ((size = (u16_t)ethernet_receive(frame)) != 0) {
        /* Without a free buffer the frame is dropped, and TCP sends it again. */
        struct pbuf *packet = pbuf_alloc(PBUF_RAW, size, PBUF_POOL);
        if (packet != NULL) {
            (void)pbuf_take(packet, frame, size);
            (void)ethernet_input(packet, &interface);
        }
    }
    sys_check_timeouts();
}
