/* The parts of the firmware that are the same on every board. */
#ifndef FIRMWARE_H
#define FIRMWARE_H

#include <sigmote/batch.h>
#include <sigmote/port.h>

/* start.c */
_Noreturn void start(void);
/* The most stack used since the reset, in bytes. */
size_t stack_used(void);

/* The application's own. */
int main(void);
_Noreturn void fault(void);

/* console.c: one event a line, as "WORD NUMBER" or "WORD TEXT". */
void say_number(const char *word, uint32_t number);
void say_text(const char *word, const char *text);
_Noreturn void halt(const char *reason);

/* host.c: files of the machine that runs QEMU, through semihosting. Every failure halts. */
typedef intptr_t host_file;
enum { HOST_READ = 1, HOST_UPDATE = 3 };
host_file host_open(const char *path, unsigned mode);
void host_seek(host_file file, uint32_t offset);
void host_read(host_file file, void *out, size_t size);
void host_write(host_file file, const void *data, size_t size);
_Noreturn void host_exit(void);

/* flash.c */
const sigmote_flash *flash_open(void);

/* network.c */
void network_init(void);
void network_poll(void);

/* sensor.c: a model, which plays back a recording. */
#define SENSOR_CHANNELS_MAX 32
size_t sensor_open(const char *names[SENSOR_CHANNELS_MAX]);
/* False past the last reading. `row` is valid until the next call. */
bool sensor_read(sigmote_row *row, uint64_t index);

#endif
