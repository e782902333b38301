/* Runs the host's known answers through AF_ALG, cut in two at each offset and at each alignment.
 * Both parts reach the driver in the process's own pages. Prints how many requests it made. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/if_alg.h>
#include <sigmote/guest.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

enum { ROOM = 32768, ALIGNMENTS = 16, PAGE = 4096 };

typedef struct field {
    const uint8_t *data;
    size_t size;
} field;

typedef struct vector {
    struct {
        uint32_t decrypt, must_fail, tag_size, aad_size, first_turn, turns, stride;
    } how;
    field type, name, key, iv, input, output;
} vector;

static int pipes[2];
static size_t number;
static const char *driver;

static void require(bool holds, const char *what) {
    if (!holds) {
        sigmote_guest_fail("vector %zu, %s: %s (%s)", number, driver, what, strerror(errno));
    }
}

static field take(const uint8_t **at) {
    uint32_t size;
    memcpy(&size, *at, sizeof size);
    *at += sizeof size + size;
    return (field){*at - size, size};
}

static int open_operation(const vector *v) {
    struct sockaddr_alg address = {.salg_family = AF_ALG};
    memcpy(address.salg_type, v->type.data, v->type.size);
    memcpy(address.salg_name, v->name.data, v->name.size);
    int transform = socket(AF_ALG, SOCK_SEQPACKET, 0);
    require(transform >= 0 && bind(transform, (struct sockaddr *)&address, sizeof address) == 0,
            "bind");
    require(v->key.size == 0 ||
                setsockopt(transform, SOL_ALG, ALG_SET_KEY, v->key.data, v->key.size) == 0,
            "key");
    /* The option's length is its value. */
    require(v->how.tag_size == 0 ||
                setsockopt(transform, SOL_ALG, ALG_SET_AEAD_AUTHSIZE, v, v->how.tag_size) == 0,
            "tag size");
    int operation = accept(transform, NULL, NULL);
    require(operation >= 0, "accept");
    close(transform);
    return operation;
}

static void add_control(struct msghdr *message, int type, const void *data, size_t size) {
    struct cmsghdr *header = (void *)((uint8_t *)message->msg_control + message->msg_controllen);
    *header = (struct cmsghdr){CMSG_LEN(size), SOL_ALG, type};
    memcpy(CMSG_DATA(header), data, size);
    message->msg_controllen += CMSG_SPACE(size);
}

static void start_cipher(int operation, const vector *v) {
    _Alignas(struct cmsghdr) uint8_t control[256] = {0};
    struct msghdr message = {.msg_control = control};
    uint32_t iv[5] = {v->iv.size};
    memcpy(iv + 1, v->iv.data, v->iv.size);
    add_control(&message, ALG_SET_OP, &(uint32_t){v->how.decrypt ? ALG_OP_DECRYPT : ALG_OP_ENCRYPT},
                4);
    if (v->iv.size > 0) {
        add_control(&message, ALG_SET_IV, iv, 4 + v->iv.size);
    }
    if (v->how.tag_size > 0) {
        add_control(&message, ALG_SET_AEAD_ASSOCLEN, &v->how.aad_size, 4);
    }
    require(sendmsg(operation, &message, MSG_MORE) == 0, "sendmsg");
}

/* The first part ends near a page's end, and the second crosses one. */
static void place(struct iovec parts[2], uint8_t buffers[2][ROOM], size_t size, size_t split,
                  size_t alignment) {
    split = split < size ? split : size;
    parts[0] = (struct iovec){buffers[0] + PAGE - 48 + alignment, split};
    parts[1] = (struct iovec){buffers[1] + PAGE - 16 + alignment * 7 % ALIGNMENTS, size - split};
}

static void run(int operation, const vector *v, size_t split, size_t alignment) {
    static _Alignas(PAGE) uint8_t in[2][ROOM], out[2][ROOM];
    bool hash = strcmp((const char *)v->type.data, "hash") == 0;
    struct iovec from[2], to[2];
    place(from, in, v->input.size, split, alignment);
    memcpy(from[0].iov_base, v->input.data, from[0].iov_len);
    memcpy(from[1].iov_base, v->input.data + split, from[1].iov_len);
    if (hash) {
        /* Linux 6.12 does not start a hash for an empty first part. */
        require(split == 0 || send(operation, from[0].iov_base, split, MSG_MORE) == (ssize_t)split,
                "send");
        require(writev(operation, from + 1, 1) == (ssize_t)from[1].iov_len, "write");
        require(read(operation, out[0], v->output.size) == (ssize_t)v->output.size, "read");
        require(memcmp(out[0], v->output.data, v->output.size) == 0, "a wrong digest");
        return;
    }
    start_cipher(operation, v);
    ssize_t size = (ssize_t)v->input.size;
    require(size == 0 || (vmsplice(pipes[1], from, 2, 0) == size &&
                          splice(pipes[0], NULL, operation, NULL, size, 0) == size),
            "splice");
    require(size > 0 || send(operation, "", 0, 0) == 0, "send");

    /* A read of no bytes would not run the request, and one of too many would wait for the next. */
    place(to, out, v->output.size + (v->output.size == 0), split, (alignment + 5) % ALIGNMENTS);
    memset(to[0].iov_base, 0xa5, to[0].iov_len);
    memset(to[1].iov_base, 0xa5, to[1].iov_len);
    ssize_t got = readv(operation, to, 2);
    require(v->how.must_fail ? got < 0 && errno == EBADMSG : got == (ssize_t)v->output.size,
            "read");
    for (size_t i = v->how.aad_size; i < v->output.size; i++) {
        bool first = i < to[0].iov_len;
        uint8_t byte = ((uint8_t *)to[!first].iov_base)[first ? i : i - to[0].iov_len];
        require(byte == v->output.data[i], v->how.must_fail ? "plaintext left" : "a wrong byte");
    }
}

int main(void) {
    size_t size, requests = 0;
    uint8_t *input = sigmote_guest_input(&size);
    require(pipe(pipes) == 0, "pipe");
    for (const uint8_t *at = input; at < input + size; number++) {
        vector v;
        memcpy(&v.how, take(&at).data, sizeof v.how);
        field *fields[] = {&v.type, &v.name, &v.key, &v.iv, &v.input, &v.output};
        for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
            *fields[i] = take(&at);
        }
        driver = (const char *)v.name.data;
        int operation = open_operation(&v);
        for (size_t turn = v.how.first_turn; turn < v.how.first_turn + v.how.turns; turn++) {
            run(operation, &v, turn * v.how.stride % (v.input.size + 1), turn % ALIGNMENTS);
            requests++;
        }
        close(operation);
    }
    free(input);
    printf("%zu %zu\n", number, requests);
    return 0;
}
