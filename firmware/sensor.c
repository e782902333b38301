/* A model of a sensor that dates its own readings. It plays back the host's sensor.bin. */
#include "firmware.h"
#include <string.h>

static struct {
    uint32_t readings;
    uint32_t channels;
    char names[256]; /* Each ends in a zero. */
} header;

/* In the file, `values` has only `header.channels` members. */
typedef struct reading {
    int64_t time_ns;
    uint64_t has_time;
    sigmote_value values[SENSOR_CHANNELS_MAX];
} reading;

_Static_assert(sizeof(sigmote_value) == 16, "the layout of sensor.bin");

static host_file file;

size_t sensor_open(const char *names[SENSOR_CHANNELS_MAX]) {
    file = host_open("sensor.bin", HOST_READ);
    host_read(file, &header, sizeof header);
    const char *name = header.names, *end = header.names + sizeof header.names;
    for (size_t i = 0; i < header.channels; i++) {
        const char *zero = memchr(name, '\0', (size_t)(end - name));
        if (zero == NULL || i == SENSOR_CHANNELS_MAX) {
            halt("the recording's channels are malformed");
        }
        names[i] = name;
        name = zero + 1;
    }
    return header.channels;
}

bool sensor_read(sigmote_row *row, uint64_t index) {
    static reading latest;
    if (index >= header.readings) {
        return false;
    }
    size_t size = offsetof(reading, values) + header.channels * sizeof(sigmote_value);
    host_seek(file, (uint32_t)(sizeof header + index * size));
    host_read(file, &latest, size);
    *row = (sigmote_row){
        .values = latest.values, .has_time = latest.has_time != 0, .time_ns = latest.time_ns};
    return true;
}
