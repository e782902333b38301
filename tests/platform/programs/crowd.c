/* Processes share the accelerators while others are killed in the middle of long jobs.
 * Usage: crowd BYTES   the size of a long job. Prints the jobs that were checked, and the kills. */
#include <kcapi.h>
#include <sigmote/guest.h>
#include <sigmote/linux.h>
#include <sigmote/sha2.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 4, ROUNDS = 6, KILLS = 9, SIZE = 3008, LONGEST = 4 << 20 };

static uint8_t data[LONGEST], out[LONGEST], buffer[4096];
static sigmote_linux hardware, software;

static void require(bool holds, const char *what) {
    if (!holds) {
        sigmote_guest_fail("process %d: %s", getpid(), what);
    }
}

static void open_as(sigmote_linux *provider, size_t break_even) {
    sigmote_guest_check(sigmote_linux_open(provider, buffer, sizeof buffer), "opening");
    for (size_t i = 0; i < SIGMOTE_LINUX_FUNCTIONS; i++) {
        provider->break_even[i] = break_even;
    }
}

/* 0: a hash by the device file; 1: a cipher by it; 2: a hash by the Crypto API. */
static void job(sigmote_linux *provider, unsigned kind, uint8_t *result, size_t size) {
    sigmote_source message = sigmote_source_buffer(data, size);
    sigmote_linux_cipher cipher = {
        .mode = SIGMOTE_LINUX_AES_CBC, .key = data, .key_size = 32, .iv = data + 32};
    if (kind == 1) {
        sigmote_guest_check(sigmote_linux_aes(provider, result, data, size, &cipher), "aes");
    } else if (kind == 0 || provider == &software) {
        sigmote_guest_check(sigmote_linux_hash(provider, result, SIGMOTE_LINUX_SHA256, &message),
                            "hash");
    } else {
        require(kcapi_md_sha256(data, size, result, 32) == 32, "kcapi");
    }
}

static void work(unsigned seed) {
    static uint8_t expected[SIZE];
    open_as(&hardware, 0);
    open_as(&software, SIGMOTE_LINUX_NEVER);
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned kind = (seed + round) % 3;
        for (size_t i = 0; i < SIZE; i++) {
            data[i] = (uint8_t)(i * (2 * seed + 3) + round);
        }
        job(&hardware, kind, out, SIZE);
        job(&software, kind, expected, SIZE);
        require(memcmp(out, expected, kind == 1 ? SIZE : 32) == 0, "a wrong result");
        usleep(300);
    }
}

static void kill_one(unsigned number, size_t size) {
    int ready[2];
    require(pipe(ready) == 0, "pipe");
    pid_t victim = fork();
    require(victim >= 0, "fork");
    if (victim == 0) {
        open_as(&hardware, 0);
        job(&hardware, number % 3, out, size);
        require(write(ready[1], "", 1) == 1, "write");
        for (;;) {
            job(&hardware, number % 3, out, size);
        }
    }
    int status;
    require(read(ready[0], &(char){0}, 1) == 1, "read");
    usleep(50 + 70 * number);
    require(kill(victim, SIGKILL) == 0 && waitpid(victim, &status, 0) == victim, "kill");
    require(WIFSIGNALED(status), "the victim ended by itself");
    close(ready[0]);
    close(ready[1]);
}

int main(int argc, char **argv) {
    require(argc == 2, "usage");
    for (unsigned i = 0; i < WORKERS; i++) {
        if (fork() == 0) {
            work(i);
            return 0;
        }
    }
    for (unsigned i = 0; i < KILLS; i++) {
        kill_one(i, strtoul(argv[1], NULL, 10));
    }
    for (unsigned i = 0; i < WORKERS; i++) {
        int status;
        require(wait(&status) > 0 && status == 0, "a worker failed");
    }
    work(WORKERS);
    printf("%d %d\n", (WORKERS + 1) * ROUNDS, KILLS);
    return 0;
}
