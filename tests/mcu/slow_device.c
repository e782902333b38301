/* A whole device with a sliced key, for test_short_steps.py, which carries its traffic. */
#include <sigmote/device.h>
#include <sigmote/sliced.h>
#include <string.h>

enum { SECTOR = 4096, SECTORS = 16, WIRE = 32768, NODES = 3 };

/* A connection. Fabric has three: two peers and an orderer. */

typedef struct wire {
    uint32_t connections, sent, arrived, taken;
    bool ended;
    uint8_t out[WIRE], in[WIRE];
} wire;

static wire wires[NODES];
static uint8_t cells[SECTORS * SECTOR];
static uint64_t ticks;
static int64_t boot_s;
static sigmote_software_key software;
static sigmote_sliced_key sliced;
static sigmote_device device;
static sigmote_frames frames;

static sigmote_status read_cells(void *context, uint8_t *out, uint32_t address, size_t size) {
    memcpy(out, (uint8_t *)context + address, size);
    return SIGMOTE_OK;
}

static sigmote_status program(void *context, uint32_t address, const uint8_t *data, size_t size) {
    memcpy((uint8_t *)context + address, data, size);
    return SIGMOTE_OK;
}

static sigmote_status erase(void *context, uint32_t sector) {
    memset((uint8_t *)context + (size_t)sector * SECTOR, 0xff, SECTOR);
    return SIGMOTE_OK;
}

static uint64_t ticks_ms(void *context) {
    (void)context;
    return ticks;
}

static bool unix_ns(void *context, int64_t *out) {
    *out = boot_s * 1000000000 + (int64_t)ticks_ms(context) * 1000000;
    return true;
}

static sigmote_status entropy(void *context, uint8_t *out, size_t size) {
    static uint32_t state;
    (void)context;
    for (size_t i = 0; i < size; i++) {
        state = state * 1664525 + 1013904223 + software.secret[0];
        out[i] = (uint8_t)(state >> 24);
    }
    return SIGMOTE_OK;
}

static sigmote_status connect(void *context) {
    wire *w = context;
    w->connections++;
    w->sent = w->arrived = w->taken = 0;
    w->ended = false;
    return SIGMOTE_OK;
}

static sigmote_status send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    wire *w = context;
    *sent = size < WIRE - w->sent ? size : WIRE - w->sent;
    memcpy(w->out + w->sent, data, *sent);
    w->sent += *sent;
    return *sent > 0 ? SIGMOTE_OK : SIGMOTE_PENDING;
}

static sigmote_status receive(void *context, size_t *received, uint8_t *out, size_t capacity) {
    wire *w = context;
    *received = capacity < w->arrived - w->taken ? capacity : w->arrived - w->taken;
    memcpy(out, w->in + w->taken, *received);
    w->taken += *received;
    return *received > 0 ? SIGMOTE_OK : w->ended ? SIGMOTE_ERR_CLOSED : SIGMOTE_PENDING;
}

static sigmote_status send_frame(void *context, const uint8_t *frame, size_t size) {
    return send(context, &size, frame, size);
}

static void close(void *context) {
    (void)context;
}

/* The test's side of the connection. `facts` gets the bytes sent, the bytes not yet received, and
 * the number of connections so far. */
void take(size_t node, uint8_t out[WIRE], uint32_t facts[3]) {
    wire *w = &wires[node];
    memcpy(out, w->out, w->sent);
    memcpy(facts, (uint32_t[]){w->sent, w->arrived - w->taken, w->connections}, 12);
    w->sent = 0;
}

void give(size_t node, const uint8_t *data, uint32_t size) {
    wire *w = &wires[node];
    memcpy(w->in, data, size);
    w->ended = size == 0;
    w->arrived = size;
    w->taken = 0;
}

typedef struct settings {
    uint32_t chain_id, channels, unix_s, max_cycles; /* 0 cycles: the key is not sliced. */
} settings;

static const sigmote_clock clock = {.ticks_ms = ticks_ms, .unix_ns = unix_ns};

/* The texts must last. A second call is a reset, which keeps the flash. */
sigmote_status start(const sigmote_ledger *ledger, const settings *with, const uint8_t secret[32],
                     const char *url, const char *contract, const char *certificate) {
    static const char *const channels[] = {
        "air_temperature", "soil_temperature", "relative_humidity", "air_pressure",
        "wind_speed",      "wind_direction",   "rainfall",          "battery_voltage"};
    static const sigmote_flash flash = {.context = cells,
                                        .read = read_cells,
                                        .program = program,
                                        .erase = erase,
                                        .sector_size = SECTOR,
                                        .sector_count = SECTORS,
                                        .unit_size = 4};
    static const sigmote_entropy source = {.read = entropy};
    static sigmote_endpoint nodes[NODES];
    static sigmote_sliced_stream layers[NODES];
    static sigmote_grpc_connection connections[NODES];
    static uint8_t workspace[2560];
    for (size_t i = 0; i < NODES; i++) {
        nodes[i].stream = (sigmote_stream){&wires[i], connect, send, receive, close};
        (void)sigmote_url_parse(&nodes[i].url, url);
        (void)sigmote_sliced_stream_wrap(&layers[i], &nodes[i].stream, &sliced);
        connections[i] = (sigmote_grpc_connection){
            .stream = &nodes[i].stream, .authority = "localhost", .secure = true};
    }
    const sigmote_fabric_config fabric = {.identity = {NULL, "Org1MSP", certificate, NULL},
                                          .channel = "readings",
                                          .peers = connections,
                                          .peer_count = 2,
                                          .orderers = connections + 2,
                                          .orderer_count = 1,
                                          .workspace = workspace,
                                          .workspace_size = sizeof workspace};
    const sigmote_device_config config = {.ledger = ledger,
                                          .contract = contract,
                                          .chain_id = with->chain_id,
                                          .channels = channels,
                                          .channel_count = with->channels,
                                          .key = with->max_cycles ? &sliced.key : &software.key,
                                          .flash = &flash,
                                          .clock = &clock,
                                          .entropy = &source,
                                          .node = nodes,
                                          .fabric = fabric};
    if (ticks == 0) {
        boot_s = with->unix_s;
        memset(cells, 0xff, sizeof cells);
    }
    const sigmote_curve *curve = certificate[0] ? sigmote_p256() : sigmote_secp256k1();
    sigmote_status status = sigmote_software_key_init(&software, curve, secret);
    if (status == SIGMOTE_OK && with->max_cycles) {
        status = sigmote_sliced_key_init(&sliced, &software, with->max_cycles);
    }
    return status == SIGMOTE_OK ? sigmote_device_start(&device, &config) : status;
}

/* After `start`: a sender of frames takes the client's place, on the first wire. */
sigmote_status start_frames(uint32_t chain_id, const uint8_t contract[20],
                            const uint8_t relay_key[65]) {
    static uint8_t frame[SIGMOTE_FRAME_MIN];
    static const sigmote_datagram radio = {wires, send_frame, receive, frame, sizeof frame, 0, 0};
    const sigmote_client_config *parts = &device.client.config;
    sigmote_frames_config config = {.outbox = &device.outbox,
                                    .datagram = &radio,
                                    .clock = &clock,
                                    .key = &sliced.key,
                                    .chain_id = chain_id,
                                    .buffer = parts->buffer,
                                    .buffer_size = parts->buffer_size,
                                    .values = parts->values,
                                    .value_count = parts->value_count};
    memcpy(config.contract, contract, sizeof config.contract);
    sigmote_status status = sigmote_frames_agree(config.secret, &software, relay_key);
    return status == SIGMOTE_OK ? sigmote_frames_init(&frames, &config) : status;
}

/* `wait` is until the next poll is due. */
sigmote_status poll_frames(uint32_t passed_ms, uint32_t *wait) {
    uint64_t wake_ms;
    ticks += passed_ms;
    sigmote_status status = sigmote_sliced_frames_poll(&sliced, &frames, &wake_ms);
    *wait = wake_ms > ticks ? (uint32_t)(wake_ms - ticks) : 0;
    return status;
}

/* Values of 62 bits that follow no pattern make the longest rows, and zeros the most in a sector.
 */
sigmote_status append(bool is_long) {
    sigmote_value values[SIGMOTE_DEVICE_CHANNELS] = {0};
    for (size_t i = 0; is_long && i < SIGMOTE_DEVICE_CHANNELS; i++) {
        (void)entropy(NULL, (uint8_t *)&values[i].mantissa, sizeof values[i].mantissa);
        values[i].mantissa /= 2;
        values[i].exponent = (int8_t)-(values[i].mantissa & 7);
    }
    ticks += 7;
    return sigmote_outbox_append_now(&device.outbox, &clock, values);
}

/* `times` gets the wait until the next poll is due, and then the client's phase. */
sigmote_status poll(uint32_t passed_ms, uint32_t times[2]) {
    uint64_t wake_ms;
    ticks += passed_ms;
    sigmote_status status = sliced.software != NULL
                                ? sigmote_sliced_poll(&sliced, &device.client, &wake_ms)
                                : sigmote_client_poll(&device.client, &wake_ms);
    times[0] = wake_ms > ticks ? (uint32_t)(wake_ms - ticks) : 0;
    times[1] = device.client.phase;
    return status;
}
