/* Runs an AVX-512 back end on a bare emulated PC. For each batch of its input it prints a line:
 * the back end, how many signatures were exceptional, and the verdicts. */
#include "batch/chunk.h"

typedef struct batch {
    uint8_t curve, with_tables, count; /* A count of 0 ends the input. */
    sigmote_verify_item items[];
} batch;

extern const uint8_t input[];

static void put(char letter) {
    __asm__ volatile("outb %0, $0xe9" : : "a"(letter));
}

static void say(const char *text) {
    while (*text) {
        put(*text++);
    }
}

/* The little of the C library that is needed. */
extern uint8_t heap[];
static size_t heap_used;

void *aligned_alloc(size_t alignment, size_t size) {
    void *block = heap + heap_used;
    heap_used += (size + alignment - 1) / alignment * alignment;
    return block;
}

void free(void *block) {
    (void)block;
}

static point_table table_of(worker *w, const uint8_t key[65]) {
    point_table table = {NARROWEST, aligned_alloc(CACHE_LINE, table_bytes(NARROWEST))};
    table.width *= sigmote_worker_builder(w).build(w, &table, key);
    return table;
}

static void run(const batch_backend *backend, const batch *b) {
    static point_table built[CHUNK + 1];
    const point_table *tables[CHUNK + 1];
    uint8_t verdicts[CHUNK];
    heap_used = 0;
    const sigmote_curve *curve = b->curve == SIGMOTE_P256 ? sigmote_p256() : sigmote_secp256k1();
    /* Not the ADX code: Bochs 2.7 loses the overflow flag between ADOX and ADCX. */
    batch_engine engine = {backend, sigmote_curve_on(curve, 0),
                           aligned_alloc(CACHE_LINE, backend->constants_size)};
    backend->prepare(engine.constants, engine.curve);
    worker *w = sigmote_worker_new(&engine);
    sigmote_software_key one;
    (void)sigmote_software_key_init(&one, engine.curve, (const uint8_t[32]){[31] = 1});
    for (size_t i = 0; i <= b->count; i++) {
        built[i].width = 0;
        if (i == b->count || b->with_tables) {
            built[i] = table_of(w, i == b->count ? one.key.public_key : b->items[i].public_key);
        }
        tables[i] = built[i].width ? &built[i] : NULL;
    }
    size_t exceptional =
        sigmote_verify_chunk(w, verdicts, b->items, NULL, tables, b->count).exceptional;
    say("\nanswer ");
    say(sigmote_self_test(w, one.key.public_key) == SIGMOTE_OK ? backend->name : "faulty");
    say((const char[]){' ', (char)('0' + exceptional / 10), (char)('0' + exceptional % 10), ' ',
                       0});
    for (size_t i = 0; i < b->count; i++) {
        put((char)('0' + verdicts[i]));
    }
    put('\n');
}

__attribute__((section(".entry"))) void entry(void) {
    __builtin_cpu_init();
    bool has_ifma = sigmote_cpu_detect() & SIGMOTE_CPU_IFMA;
    for (const batch *b = (const batch *)input; b->count; b = (const batch *)&b->items[b->count]) {
        run(has_ifma ? &sigmote_verify_ifma : &sigmote_verify_avx512, b);
    }
}
