/* The kernel's Crypto API, on bare AF_ALG sockets. Each message pays for its own here too, but not
 * for libkcapi's pipe and its question over netlink, and a hash is one job instead of two. */
#include "workload.h"
#include <errno.h>
#include <linux/if_alg.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TAG_SIZE = 16, GCM_NONCE_SIZE = 12 }; /* A whole tag is the kernel's default. */

static long checked(long result, const char *doing) {
    if (result < 0) {
        sigmote_guest_fail("the Crypto API failed in %s: %s", doing, strerror(errno));
    }
    return result;
}

static int open_transform(const job_context *job, const char *type, const algorithm *chosen) {
    struct sockaddr_alg address = {.salg_family = AF_ALG};
    char buffer[64];
    const char *name = crypto_api_name(job, buffer, chosen);
    sigmote_guest_stage(SIGMOTE_STAGE_SETUP);
    stpcpy((char *)address.salg_type, type);
    stpcpy((char *)address.salg_name, name);
    int transform = (int)checked(socket(AF_ALG, SOCK_SEQPACKET, 0), "opening a socket");
    checked(bind(transform, (struct sockaddr *)&address, sizeof address), name);
    return transform;
}

static int open_request(int transform) {
    return (int)checked(accept(transform, NULL, NULL), "opening a request");
}

static void close_both(int transform, int request) {
    sigmote_guest_stage(SIGMOTE_STAGE_SETUP);
    close(request);
    close(transform);
}

static void send_all(int request, const uint8_t *in, size_t size, int flags) {
    if ((size_t)checked(send(request, in, size, flags), "sending") != size) {
        sigmote_guest_fail("the Crypto API took only part of a message");
    }
}

static void read_all(int request, uint8_t *out, size_t size) {
    for (size_t at = 0; at < size;) {
        long got = checked(read(request, out + at, size - at), "reading");
        if (got == 0) {
            sigmote_guest_fail("the Crypto API gave only part of a result");
        }
        at += (size_t)got;
    }
}

static void hash(job_context *job, uint8_t *out, const algorithm *hash, const uint8_t *in,
                 size_t size) {
    int transform = open_transform(job, "hash", hash), request = open_request(transform);
    sigmote_guest_stage(SIGMOTE_STAGE_HASH);
    send_all(request, in, size, 0);
    read_all(request, out, hash->size);
    close_both(transform, request);
}

static void add_control(struct msghdr *message, int type, const void *data, size_t size) {
    struct cmsghdr *header = (void *)((char *)message->msg_control + message->msg_controllen);
    *header =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_ALG, .cmsg_type = type};
    memcpy(CMSG_DATA(header), data, size);
    message->msg_controllen += CMSG_SPACE(size);
}

static void start_encrypting(int request, uint32_t iv_size) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(4) + CMSG_SPACE(4 + sizeof test_iv)] = {0};
    struct msghdr message = {.msg_control = control};
    uint32_t operation = ALG_OP_ENCRYPT, iv[1 + sizeof test_iv / 4] = {iv_size};
    memcpy(iv + 1, test_iv, sizeof test_iv);
    add_control(&message, ALG_SET_OP, &operation, sizeof operation);
    if (iv_size > 0) {
        add_control(&message, ALG_SET_IV, iv, sizeof *iv + iv_size);
    }
    checked(sendmsg(request, &message, MSG_MORE), "starting");
}

static void encrypt(job_context *job, uint8_t *out, const algorithm *cipher, const uint8_t *in,
                    size_t size) {
    bool gcm = cipher->function == SIGMOTE_LINUX_AES_GCM;
    bool ecb = cipher->function == SIGMOTE_LINUX_AES_ECB;
    int transform = open_transform(job, gcm ? "aead" : "skcipher", cipher);
    checked(setsockopt(transform, SOL_ALG, ALG_SET_KEY, test_key, (socklen_t)cipher->size),
            "setting the key");
    int request = open_request(transform);
    sigmote_guest_stage(SIGMOTE_STAGE_CIPHER);
    start_encrypting(request, gcm ? GCM_NONCE_SIZE : ecb ? 0 : sizeof test_iv);
    for (size_t at = 0; at < size; at += CIPHER_CHUNK_MAX) {
        bool last = size - at <= CIPHER_CHUNK_MAX;
        size_t part = last ? size - at : CIPHER_CHUNK_MAX;
        send_all(request, in + at, part, last ? 0 : MSG_MORE);
        read_all(request, out + at, part + (gcm ? TAG_SIZE : 0));
    }
    close_both(transform, request);
}

const software sockets_software = {"sockets", hash, encrypt, verify_by_sdk};
