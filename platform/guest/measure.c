/* Usage: measure REPEAT PROGRAM [ARGUMENT...]   Times a program, and gives its output to the host.
 *        measure exit STATUS                    Ends the simulation. */
#include <fcntl.h>
#include <sigmote/guest.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_MAX = 1 << 20 };

static const char output_path[] = "/tmp/measure.out";

static void run(char **words) {
    pid_t child = fork();
    if (child == 0) {
        int output = open(output_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0) {
            /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): that is its job. */
            execv(words[0], words);
        }
        perror("the program does not start");
        _exit(127);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        sigmote_guest_fail("the program does not start");
    }
    if (WIFSIGNALED(status)) {
        sigmote_guest_fail("the program was ended by a signal: %s", strsignal(WTERMSIG(status)));
    }
    if (WEXITSTATUS(status) != 0) {
        sigmote_guest_fail("the program exited with status %d", WEXITSTATUS(status));
    }
}

int main(int argc, char **argv) {
    static char output[OUTPUT_MAX];
    if (argc < 3) {
        sigmote_guest_fail("usage: measure REPEAT PROGRAM [ARGUMENT...]");
    }
    if (strcmp(argv[1], "exit") == 0) {
        sigmote_guest_exit((int)strtol(argv[2], NULL, 10));
    }
    sigmote_guest_begin();
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        run(argv + 2);
    }
    sigmote_guest_end();
    int file = open(output_path, O_RDONLY);
    ssize_t size = file < 0 ? 0 : read(file, output, sizeof output);
    sigmote_guest_output(output, size > 0 ? (size_t)size : 0);
    return 0;
}
