#include "support/check.h"
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <sigmote/outbox.h>
#include <sigmote/posix.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const sigmote_posix_flash_options big = {4096, 1 << 18, 4, false, NULL, NULL};
static const sigmote_posix_flash_options dump = {4096, 0, 4, true, NULL, NULL};
static const uint8_t erased[4] = {0xff, 0xff, 0xff, 0xff};

static void the_file_is_the_start_of_a_dump(const char *path) {
    sigmote_posix_flash file;
    sigmote_flash *flash = &file.flash;
    struct stat facts;
    uint8_t seen[4];
    CHECK_OK(sigmote_posix_flash_open(&file, path, &big));
    CHECK_OK(flash->erase(flash->context, big.sector_count - 1));
    CHECK_OK(flash->read(flash->context, seen, 1 << 29, 4));
    CHECK_BYTES(seen, erased, 4);
    CHECK(stat(path, &facts) == 0 && facts.st_size == 0 && (facts.st_mode & 0777) == 0600);

    CHECK_OK(flash->program(flash->context, 4100, (const uint8_t *)"abcd", 4));
    CHECK_OK(flash->sync(flash->context));
    uint8_t expected[8192];
    uint8_t content[sizeof expected + 1];
    memset(expected, 0xff, sizeof expected);
    memcpy(expected + 4100, (uint8_t[]){'a', 'b', 'c', 'd'}, 4);
    CHECK(pread(file.fd, content, sizeof content, 0) == sizeof expected);
    CHECK_BYTES(content, expected, sizeof expected);

    CHECK_OK(flash->erase(flash->context, 1));
    CHECK_OK(flash->read(flash->context, seen, 4100, 4));
    CHECK_BYTES(seen, erased, 4);
    CHECK_STATUS(flash->program(flash->context, 2, seen, 4), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(flash->read(flash->context, seen, (1 << 30) - 3, 4), SIGMOTE_ERR_ARGUMENT);
    sigmote_posix_flash_close(&file);
}

static void one_writer_and_any_readers(const char *path) {
    sigmote_posix_flash first;
    sigmote_posix_flash second;
    CHECK_OK(sigmote_posix_flash_open(&first, path, &big));
    CHECK_STATUS(sigmote_posix_flash_open(&second, path, &big), SIGMOTE_ERR_LOCKED);
    CHECK_OK(sigmote_posix_flash_open(&second, path, &dump));
    CHECK(second.flash.sector_count == 2);
    CHECK_STATUS(second.flash.program(&second, 0, erased, 4), SIGMOTE_ERR_FLASH);
    CHECK_STATUS(second.flash.erase(&second, 0), SIGMOTE_ERR_FLASH);
    sigmote_posix_flash_close(&second);
    sigmote_posix_flash_close(&first);
    sigmote_posix_flash_options small = {4096, 1, 4, false, NULL, NULL};
    CHECK_STATUS(sigmote_posix_flash_open(&second, path, &small), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(sigmote_posix_flash_open(&second, ".", &dump), SIGMOTE_ERR_FLASH);
    CHECK(second.error == EISDIR);
}

static void a_failed_write_is_reported(const char *path) {
    sigmote_posix_flash file;
    struct rlimit before;
    CHECK_OK(sigmote_posix_flash_open(&file, path, &big));
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &before) == 0);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){9000, before.rlim_max}) == 0);
    sigmote_status status = file.flash.program(&file, 8192, (const uint8_t *)"abcd", 4);
    CHECK(setrlimit(RLIMIT_FSIZE, &before) == 0);
    CHECK(status == SIGMOTE_ERR_FLASH && file.error == EFBIG);
    CHECK_OK(file.flash.program(&file, 8192, (const uint8_t *)"abcd", 4));
    sigmote_posix_flash_close(&file);
}

static sigmote_status connect_to(sigmote_posix_tcp *tcp, const sigmote_stream *stream) {
    sigmote_status status;
    while ((status = stream->connect(stream->context)) == SIGMOTE_PENDING) {
        CHECK_OK(sigmote_posix_wait(&tcp, 1, UINT64_MAX));
    }
    return status;
}

static void tcp_waits_only_for_what_is_pending(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(listener >= 0 && bind(listener, (struct sockaddr *)&address, size) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    char url[32];
    (void)snprintf(url, sizeof url, "http://127.0.0.1:%u", ntohs(address.sin_port));
    sigmote_posix_tcp tcp;
    sigmote_posix_tcp *all[] = {&tcp};
    sigmote_endpoint endpoint;
    const sigmote_stream *stream = &endpoint.stream;
    CHECK_OK(sigmote_posix_endpoint(&tcp, &endpoint, url));
    CHECK_STATUS(connect_to(&tcp, stream), SIGMOTE_ERR_CONNECT);
    CHECK(strcmp(sigmote_posix_tcp_error(&tcp), strerror(ECONNREFUSED)) == 0);
    stream->close(&tcp);

    CHECK(listen(listener, 1) == 0);
    CHECK_OK(connect_to(&tcp, stream));
    CHECK(fcntl(tcp.fd, F_GETFD) == FD_CLOEXEC);
    int peer = accept(listener, NULL, NULL);
    uint8_t byte;
    size_t moved;
    CHECK_STATUS(stream->receive(&tcp, &moved, &byte, 1), SIGMOTE_PENDING);
    uint64_t deadline = sigmote_posix_clock().ticks_ms(NULL) + 5;
    CHECK_STATUS(sigmote_posix_wait(all, 1, deadline), SIGMOTE_ERR_TIMEOUT);
    CHECK(sigmote_posix_clock().ticks_ms(NULL) >= deadline);
    CHECK(peer >= 0 && write(peer, "x", 1) == 1 && close(peer) == 0);
    CHECK_OK(sigmote_posix_wait(all, 1, UINT64_MAX));
    CHECK_OK(stream->receive(&tcp, &moved, &byte, 1));
    CHECK_STATUS(sigmote_posix_wait(all, 1, 0), SIGMOTE_ERR_TIMEOUT);

    /* SIGPIPE would end the test here. */
    for (int failures = 0; failures < 2;) {
        failures += stream->send(&tcp, &moved, &byte, 1) == SIGMOTE_ERR_CLOSED;
    }
    stream->close(&tcp);
    close(listener);
}

static void an_outbox_grows_with_its_file(const char *path) {
    static sigmote_outbox outbox;
    sigmote_entropy entropy = sigmote_posix_entropy();
    uint64_t rows = 0;
    for (uint32_t sectors = 6; sectors <= 24; sectors *= 2) {
        sigmote_posix_flash file;
        sigmote_posix_flash_options options = {4096, sectors, 4, false, NULL, NULL};
        CHECK_OK(sigmote_posix_flash_open(&file, path, &options));
        CHECK_OK(rows == 0 ? sigmote_outbox_create(&outbox, &file.flash, &entropy)
                           : sigmote_outbox_open(&outbox, &file.flash));
        CHECK(sigmote_outbox_next(&outbox) == rows && sigmote_outbox_lost(&outbox) == 0);
        CHECK_OK(sigmote_outbox_channels(&outbox, (const char *[]){"t"}, 1));
        for (int i = 0; i < 5; i++, rows++) {
            CHECK_OK(sigmote_outbox_append(&outbox, &(sigmote_row){.values = &(sigmote_value){0}}));
        }
        sigmote_posix_flash_close(&file);
    }
    CHECK(unlink(path) == 0);
}

static void entropy_fills_long_buffers(void) {
    uint8_t bytes[600] = {0};
    CHECK_OK(sigmote_posix_entropy().read(NULL, bytes, sizeof bytes));
    CHECK(memcmp(bytes + sizeof bytes - 16, (uint8_t[16]){0}, 16) != 0);
}

int main(void) {
    char path[] = "flash-XXXXXX";
    int unique = mkstemp(path);
    CHECK(unique >= 0 && close(unique) == 0 && unlink(path) == 0);
    the_file_is_the_start_of_a_dump(path);
    one_writer_and_any_readers(path);
    a_failed_write_is_reported(path);
    CHECK(unlink(path) == 0);
    an_outbox_grows_with_its_file(path);
    tcp_waits_only_for_what_is_pending();
    entropy_fills_long_buffers();
}
