/* The application: it stores readings, polls the client, and believes only what the SDK tells it.
 */
#include "base/bytes.h"
#include "sim.h"
#include "store/log.h"

enum {
    RETRY_MS = 700,
    NETWORK_MS = 200,
    AWAKE_MS = 4000,
    MAX_BUFFER = 4096,
    NO_READING = MAX_ROWS
};

/* What outlasts a power cut, because it stands for the world outside the device. */
static struct {
    unsigned next_reading;
    uint64_t due_at;
    unsigned in_hand; /* Being stored, or queued again, until the outbox is seen to have it. */
    bool requeuing;
    bool wipe;
    uint64_t boot_at;
    uint64_t power_at, asleep_until;
    uint32_t run, first_ticks;
    bool asleep;
    bool has_copy;
    sim_outbox copy;
    sigmote_client_config config;
    size_t batch_room;
} life;

/* What does not. */
static struct {
    bool running;
    bool clock_set;
    bool signing;
    bool polling, appending, appended;
    sigmote_clock clock;
    unsigned key_index;
    sigmote_key key;
    uint64_t wake_at;
    uint8_t buffer[MAX_BUFFER];
    sigmote_value values[6];
    sigmote_text_space space;
    uint8_t row[128];
    sigmote_word words[SIGMOTE_TEXT_WORDS(3, 2)];
} ram;

int64_t device_true_time(uint64_t ms) {
    return (int64_t)(1700000000000U + ms) * 1000000;
}

/* It has 32 bits, and in some runs they wrap. */
static uint64_t ticks_ms(void *context) {
    (void)context;
    return (uint32_t)(world.now - life.boot_at + life.first_ticks);
}

static bool unix_ns(void *context, int64_t *out) {
    (void)context;
    ram.clock_set = ram.clock_set || !fault_lasts(FAULT_clock_unset);
    /* A minute fast once it has jumped, then back again: small enough for any ledger to bear. */
    *out =
        device_true_time(world.now + (world.happened[FAULT_clock_jump] && !world.calm ? 60000 : 0));
    return ram.clock_set;
}

static bool store(void);

static void take_lock(void *context) {
    (void)context;
    if (world.flash_is_ours) {
        sim_fail("a task waits for the lock that it holds");
    }
    world.flash_is_ours = true;
}

static void give_lock(void *context) {
    (void)context;
    CHECK(world.flash_is_ours);
    world.flash_is_ours = false;
    if (ram.polling && !ram.appending && world.now + world.reading_ms >= life.due_at && one_in(6)) {
        ram.appending = true;
        world.totals->interleaved += store();
        ram.appending = false;
    }
}

static const sigmote_lock lock = {NULL, take_lock, give_lock};

static sigmote_status entropy(void *context, uint8_t *out, size_t size) {
    (void)context;
    random_fill(&world.random, out, size);
    return SIGMOTE_OK;
}

static sigmote_status sign_digest(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    (void)key;
    if (world.two_tasks && world.flash_is_ours) {
        sim_fail("the sensor's task would have to wait out a signature");
    }
    ram.signing = !ram.signing && fault_lasts(FAULT_slow_signer);
    return ram.signing ? SIGMOTE_PENDING
                       : sigmote_sign_digest(&world.keys[ram.key_index].key, out, digest);
}

/* Everything about a reading follows from its id, which is its first value. */
const char *const *device_reading(sigmote_row *row, sigmote_value values[3], size_t *channels,
                                  unsigned id) {
    static const char *const names[][3] = {{"id", "temperature"}, {"id", "humidity", "light"}};
    static const uint8_t attachment[36] = {1, 0x55, 0x12, 0x20, 0xff, 0xff, 0xff, 0xff};
    uint64_t seed = id;
    unsigned set = world.renames ? id / 7 % 2 : 0;
    values[0] = (sigmote_value){.mantissa = id};
    for (size_t i = 1; i < 3; i++) {
        uint64_t bits = random_u64(&seed);
        values[i] = (sigmote_value){(int64_t)bits / (INT64_C(1) << bits % 63), (int8_t)(bits % 5),
                                    bits % 7 == 0};
    }
    *row = (sigmote_row){.values = values};
    if (id % 9 == 8) {
        row->attachment = attachment;
        row->attachment_size = sizeof attachment;
    }
    *channels = 2 + set;
    return names[set];
}

sigmote_words device_words(sigmote_word text[3], unsigned id) {
    static const char *const states[] = {NULL, "OK", "OK", "ALARM", "off"};
    static const sigmote_word units[3] = {[1] = {.data = "C", .size = 1}};
    memset(text, 0, 3 * sizeof *text);
    text[0] = sigmote_word_of(states[id % 5]);
    sigmote_words words = {text, units, .note = sigmote_word_of(id % 11 == 0 ? "{}" : NULL)};
    /* Beside an attachment, text would not fit the smallest batch. */
    bool fits = id % 9 != 8 || (life.batch_room > 250 && world.flash.sector_size > 2048);
    return world.has_text && fits && id % 16 < 12 ? words : (sigmote_words){0};
}

sigmote_text_space *device_text_space(void) {
    return &ram.space;
}

void device_reset(void) {
    memset(&life, 0, sizeof life);
    life.in_hand = NO_READING;
    life.first_ticks = one_in(4) ? UINT32_MAX - draw(30000) : 0;
    world.flash.lock = world.two_tasks ? &lock : NULL;
    life.batch_room = 200 + draw(800);
    life.config = (sigmote_client_config){.outbox = &world.outbox,
                                          .clock = &ram.clock,
                                          .buffer = ram.buffer,
                                          .values = ram.values,
                                          .value_count = 6,
                                          .second_opinion = world.second_opinion,
                                          .fee_cap = 5000,
                                          .poll_ms = BLOCK_MS,
                                          .patience_ms = 10 * BLOCK_MS,
                                          .timeout_ms = 5 * BLOCK_MS,
                                          .backoff_ms = 200,
                                          .backoff_max_ms = 8000};
    life.config.max_rows = one_in(2) ? 0 : 1 + draw(world.rows > 100 ? 40 : 8);
    life.config.window = 1 + draw(SIGMOTE_MAX_FLIGHTS);
    life.config.gather_rows = one_in(2) ? 1 : draw(11);
    life.config.gather_ms = 1 + draw(8000);
    life.config.clock_wait_ms = one_in(3) ? 20000 : 0;
    if (world.radio.downlinks_a_day > 0) {
        life.config.max_rows = 0;
        life.config.gather_rows = 1 + draw(one_in(2) ? 8 : 60);
        life.config.gather_ms = 2 * life.config.gather_rows * world.reading_ms;
    }
    world.may_go_undated = life.config.clock_wait_ms > 0 || (world.sleeps && !world.counts_on);
}

void device_boot(void) {
    memset(&ram, 0, sizeof ram);
    memset(&world.outbox, 0, sizeof world.outbox);
    memset(&world.client, 0, sizeof world.client);
    if (!life.asleep) {
        life.run++;
        life.power_at = world.now;
    }
    life.asleep = false;
}

void device_reflash(void) {
    life.wipe = true;
    life.in_hand = NO_READING;
    device_forget_copy();
    for (size_t id = 0; id < MAX_ROWS; id++) {
        world.readings[id].owed = false;
    }
}

void device_forget_copy(void) {
    life.has_copy = false;
}

static void start_client(void) {
    ram.key_index = world.now >= world.key_arrives_at ? world.newest_key : world.newest_key - 1;
    ram.key = world.keys[ram.key_index].key;
    ram.key.sign_digest = sign_digest;
    ram.key.sign_message = NULL;
    ram.wake_at = world.now;
    sigmote_client_config config = life.config;
    if (world.ledger->start != NULL) {
        config.buffer_size = life.batch_room + 14; /* A message is so much longer than its batch. */
        world.ledger->start(&ram.key, &config);
        return;
    }
    config.link = world.ledger->link(&ram.key, network_reset());
    config.wrapper = world.ledger->wrapper != NULL ? world.ledger->wrapper() : NULL;
    config.buffer_size =
        life.batch_room + config.link->overhead + (config.wrapper ? config.wrapper->overhead : 0);
    CHECK(config.buffer_size <= MAX_BUFFER);
    CHECK_OK(sigmote_client_init(&world.client, &config));
}

static sim_outbox *current(void) {
    return &world.outboxes[world.outbox_count - 1];
}

/* What was stored since the copy is overwritten, whether or not the ledger has it. */
bool device_restore(void) {
    if (!life.has_copy) {
        return false;
    }
    for (size_t at = life.copy.stored; at < current()->stored; at++) {
        world.readings[current()->readings[at]].owed = false;
    }
    *current() = life.copy;
    flash_restore_copy();
    return true;
}

/* Not of rows that await their date: no reader could match them with their dated selves. */
static void take_copy(void) {
    if (life.in_hand == NO_READING && !world.outbox.state.undated && !world.outbox.dirty) {
        life.has_copy = true;
        life.copy = *current();
        flash_take_copy();
    }
}

/* The outbox's own count says whether an append that failed, or was cut short, went in after all.
 */
static void settle_in_hand(void) {
    uint64_t next = sigmote_outbox_next(&world.outbox);
    if (life.in_hand != NO_READING && next == current()->stored + 1) {
        TRACE("stored %llu: reading %u", (unsigned long long)next - 1, life.in_hand);
        sim_reading *reading = &world.readings[life.in_hand];
        if (reading->number_count == MAX_NUMBERS) {
            sim_fail("a reading is set aside again and again");
        }
        reading->numbers[reading->number_count++] = (uint16_t)current()->stored;
        reading->outbox = world.outbox_count - 1;
        reading->owed = true;
        current()->readings[current()->stored++] = (uint16_t)life.in_hand;
        world.totals->rows += !life.requeuing;
        life.in_hand = NO_READING;
        ram.appended = true;
    } else if (next != current()->stored) {
        sim_fail("the outbox does not hold the rows that it reported stored");
    }
}

static bool open_outbox(void) {
    life.boot_at = world.now;
    ram.clock = (sigmote_clock){.ticks_ms = ticks_ms, .unix_ns = unix_ns};
    if (world.counts_on) {
        ram.clock.run = life.run;
        ram.clock.boot_ms = world.now - life.power_at;
    }
    world.flash_is_ours = true; /* No other task has the outbox yet. */
    sigmote_status status =
        life.wipe ? SIGMOTE_ERR_NOT_FOUND : sigmote_outbox_open(&world.outbox, &world.flash);
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        if (!life.wipe && world.outbox_count > 0) {
            sim_fail("the outbox has vanished");
        }
        status =
            sigmote_outbox_create(&world.outbox, &world.flash, &(sigmote_entropy){NULL, entropy});
    }
    TRACE("boot: %s", sigmote_status_name(status));
    if (status != SIGMOTE_OK) {
        if (status != SIGMOTE_ERR_FLASH) {
            sim_fail("the outbox does not open");
        }
        return false;
    }
    if (life.wipe || world.outbox_count == 0) {
        memcpy(world.outboxes[world.outbox_count++].id, world.outbox.stream,
               SIGMOTE_STREAM_ID_SIZE);
    }
    life.wipe = false;
    world.flash_is_ours = !world.two_tasks;
    world.outbox.drop_oldest = world.drop_oldest;
    ram.space = (sigmote_text_space){ram.row, sizeof ram.row, ram.words,
                                     .word_count = sizeof ram.words / sizeof *ram.words};
    if (world.has_text) {
        CHECK_OK(sigmote_outbox_allow_text(&world.outbox, &ram.space));
    }
    settle_in_hand();
    return true;
}

static void append(unsigned id) {
    sim_reading *reading = &world.readings[id];
    sigmote_value values[3];
    sigmote_row row;
    size_t channels;
    const char *const *names = device_reading(&row, values, &channels, id);
    CHECK_OK(sigmote_outbox_channels(&world.outbox, names, channels));
    row.has_time = unix_ns(NULL, &row.time_ns);
    reading->clock_unset |= !row.has_time;
    reading->latest_ms = world.now;
    sigmote_word text[3];
    sigmote_words words = device_words(text, id);
    sigmote_status status;
    if (words.text == NULL) {
        status = row.attachment != NULL
                     ? sigmote_outbox_append(&world.outbox, &row)
                     : sigmote_outbox_append_now(&world.outbox, &ram.clock, values);
    } else {
        status = row.attachment != NULL
                     ? sigmote_outbox_append_text(&world.outbox, &row, &words)
                     : sigmote_outbox_append_text_now(&world.outbox, &ram.clock, values, &words);
    }
    if ((status == SIGMOTE_OK) != (sigmote_outbox_next(&world.outbox) > current()->stored)) {
        sim_fail("append's answer and the outbox's count disagree");
    }
}

/* Takes the next reading or, once the ledger accepts them, the oldest set-aside row. */
static bool pick_up(void) {
    life.requeuing = life.next_reading == world.rows;
    if (!life.requeuing) {
        life.in_hand = life.next_reading++;
        world.readings[life.in_hand].earliest_ms = world.now;
        return true;
    }
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    sigmote_status status =
        sigmote_outbox_read(&world.outbox, &cursor, &entry, SIGMOTE_QUEUE_ASIDE);
    if (status == SIGMOTE_OK && world.calm &&
        entry.sequence < world.outbox.state.confirmed.head.next) {
        life.in_hand = current()->readings[entry.sequence];
    }
    return status != SIGMOTE_END;
}

/* False when there is nothing left to store. */
static bool store(void) {
    if (life.in_hand == NO_READING && !pick_up()) {
        return false;
    }
    if (life.in_hand != NO_READING) {
        if (life.requeuing) {
            (void)sigmote_outbox_requeue(&world.outbox);
        } else {
            append(life.in_hand);
        }
        settle_in_hand();
    }
    bool retry = life.in_hand != NO_READING || life.requeuing;
    life.due_at = world.now + (retry ? RETRY_MS : draw(2 * world.reading_ms));
    return true;
}

static void poll_client(void) {
    uint64_t wake;
    sigmote_phase before = world.client.phase;
    ram.polling = true;
    ram.appended = false;
    sigmote_status status = world.ledger->poll != NULL ? world.ledger->poll(&wake)
                                                       : sigmote_client_poll(&world.client, &wake);
    ram.polling = false;
    /* A sequel would mend what follows from this, so the ledger alone does not show it. */
    if (before != SIGMOTE_PHASE_SUBMIT && world.client.phase == SIGMOTE_PHASE_SUBMIT &&
        world.outbox.dirty && !world.two_tasks) {
        sim_fail("a transaction leaves before it is stored");
    }
    world.may_go_undated |= sigmote_log_at_limit(&world.outbox, SIGMOTE_QUEUE_PENDING) ||
                            world.outbox.state.dating_count == SIGMOTE_MAX_DATINGS;
    if (status > SIGMOTE_PENDING || world.client.phase != before) {
        TRACE("poll: phase %d, node %u, flights %u, confirmed %llu: %s", world.client.phase,
              world.client.node, world.outbox.state.flight_count,
              (unsigned long long)world.outbox.state.confirmed.head.next,
              sigmote_status_name(status));
    }
    /* The device sleeps for as long as it is told, unless the network may wake it. */
    ram.wake_at = wake == UINT64_MAX ? wake : world.now + (wake - ticks_ms(NULL));
    if (world.client.phase >= SIGMOTE_PHASE_SUBMIT && ram.wake_at > world.now + NETWORK_MS) {
        ram.wake_at = world.now + NETWORK_MS;
    }
}

static void sleep_until(uint64_t time) {
    TRACE("sleep");
    sigmote_client_disconnect(&world.client);
    world.totals->sleeps++;
    life.asleep = true;
    life.asleep_until = time;
    longjmp(world.power, 1);
}

uint64_t device_step(void) {
    if (world.now < life.asleep_until) {
        return life.asleep_until;
    }
    if (!ram.running) {
        if (!open_outbox()) {
            return world.now + RETRY_MS;
        }
        ram.running = true;
        start_client();
    }
    if (ram.key_index != world.newest_key && world.now >= world.key_arrives_at) {
        start_client();
    }
    if (world.now >= ram.wake_at || ram.appended) {
        poll_client();
    }
    bool more = world.now < life.due_at || store();
    if (one_in(life.has_copy ? 200 : 30)) {
        take_copy();
    }
    uint64_t next =
        ram.appended ? world.now : min_u64(more ? life.due_at : UINT64_MAX, ram.wake_at);
    if (world.sleeps && next != UINT64_MAX && next > life.boot_at + AWAKE_MS) {
        sleep_until(world.now + 500 + draw(6000));
    }
    bool awaits_key = ram.key_index != world.newest_key && world.key_arrives_at < next;
    return awaits_key ? world.key_arrives_at : next;
}
