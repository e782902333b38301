#include "board.h"
#include "firmware.h"

static void print(const char *text) {
    while (*text != '\0') {
        board_print(*text++);
    }
}

void say_text(const char *word, const char *text) {
    print(word);
    print(" ");
    print(text);
    print("\n");
}

void say_number(const char *word, uint32_t number) {
    char digits[11] = {0};
    char *first = &digits[10];
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number != 0);
    say_text(word, first);
}

void halt(const char *reason) {
    say_text("halt", reason);
    host_exit();
}

void fault(void) {
    halt("the processor took a fault");
}
