/* The LM35 logger of Kösemen 2022: a temperature a minute goes to the registry. The record that it
 * prints at start-up is for `sigmote device add`. */
#include <sigmote/ecdsa.h>
#include <sigmote/enrol.h>
#include <sigmote/eth_device.h>
#include <sigmote/tls.h>
#include <sigmote/zephyr.h>
#include <zephyr/drivers/adc.h>
#include <zephyr/kernel.h>
#include <zephyr/settings/settings.h>
#include <zephyr/storage/flash_map.h>

enum { INTERVAL_MS = 60000 };

static const struct adc_dt_spec lm35 = ADC_DT_SPEC_GET_BY_IDX(DT_PATH(zephyr_user), 0);
static sigmote_clock board_clock;
static sigmote_entropy entropy;
static sigmote_software_key key;
static sigmote_zephyr_tcp tcp;
static sigmote_eth_device device;

static void require(bool good, const char *what) {
    while (!good) {
        printk("cannot set up %s\n", what);
        k_sleep(K_MSEC(5000));
    }
}

/* From the settings, where the first boot puts a new one. */
static bool open_key(void) {
    uint8_t secret[32];
    ssize_t size = settings_load_one("sigmote/key", secret, sizeof secret);
    if (size == 0 || size == -ENOENT) {
        return sigmote_software_key_generate(&key, sigmote_secp256k1(), &entropy) == SIGMOTE_OK &&
               settings_save_one("sigmote/key", key.secret, sizeof key.secret) == 0;
    }
    sigmote_key_cache cache = {0};
    bool renewed = false;
    (void)settings_load_one("sigmote/public", &cache, sizeof cache);
    bool good = size == sizeof secret &&
                sigmote_software_key_init_cached(&key, &cache, &renewed, sigmote_secp256k1(),
                                                 secret) == SIGMOTE_OK;
    sigmote_wipe(secret, sizeof secret);
    if (renewed) {
        (void)settings_save_one("sigmote/public", &cache, sizeof cache);
    }
    return good;
}

static bool wrap_in_tls(sigmote_endpoint *node) {
#ifdef CONFIG_SIGMOTE_TLS
    static const char ca_pem[] = {
#include <ca.pem.inc>
        0};
    static sigmote_tls tls;
    sigmote_tls_options options = {.clock = &board_clock, .ca_pem = ca_pem};
    return sigmote_mbedtls_init(NULL, 0, NULL) == SIGMOTE_OK &&
           sigmote_tls_wrap(&tls, node, &options) == SIGMOTE_OK;
#else
    (void)node;
    return false;
#endif
}

static void start_device(void) {
    static const char *const channels[] = {"temperature"};
    static sigmote_flash flash;
    static sigmote_endpoint node;

    require(sigmote_zephyr_flash_open(&flash, FIXED_PARTITION_ID(outbox_partition)) == SIGMOTE_OK,
            "outbox_partition");
    require(sigmote_url_parse(&node.url, CONFIG_LM35_NODE_URL) == SIGMOTE_OK, "the node's URL");
    node.stream = sigmote_zephyr_tcp_stream(&tcp, &node.url);
    require(!node.url.secure || wrap_in_tls(&node), "TLS, which needs tls.conf and ca.pem");
    sigmote_eth_device_config config = {.key = &key.key,
                                        .node = &node,
                                        .contract = CONFIG_LM35_CONTRACT,
                                        .chain_id = CONFIG_LM35_CHAIN_ID,
                                        .flash = &flash,
                                        .clock = &board_clock,
                                        .entropy = &entropy,
                                        .channels = channels,
                                        .channel_count = 1};
    require(sigmote_eth_device_start(&device, &config) == SIGMOTE_OK, "the contract or the outbox");
}

/* The LM35 gives 10 mV a degree, so millivolts are tenths of a degree. */
static sigmote_status sample(void) {
    uint16_t raw = 0;
    struct adc_sequence sequence = {.buffer = &raw, .buffer_size = sizeof raw};
    bool measured =
        adc_sequence_init_dt(&lm35, &sequence) == 0 && adc_read_dt(&lm35, &sequence) == 0;
    int32_t millivolts = raw;
    measured = measured && adc_raw_to_millivolts_dt(&lm35, &millivolts) == 0;
    sigmote_value celsius = {.mantissa = millivolts, .exponent = -1, .empty = !measured};
    return sigmote_outbox_append_now(&device.outbox, &board_clock, &celsius);
}

int main(void) {
    board_clock = sigmote_zephyr_clock();
    entropy = sigmote_zephyr_entropy();
    require(adc_is_ready_dt(&lm35) && adc_channel_setup_dt(&lm35) == 0, "the ADC");

    char record[SIGMOTE_ENROL_SIZE];
    require(settings_subsys_init() == 0 && open_key(), "the key");
    require(sigmote_enrol(&key.key, record, NULL) == SIGMOTE_OK, "the enrolment record");
    printk("%s\n", record);
    start_device();

    for (uint64_t sample_ms = 0, wake_ms;;) {
        sigmote_status delivery = sigmote_client_poll(&device.client, &wake_ms);
        if (board_clock.ticks_ms(NULL) >= sample_ms) {
            sample_ms += INTERVAL_MS;
            printk("store: %s; delivery: %s\n", sigmote_status_text(sample()),
                   sigmote_status_text(delivery));
        } else {
            sigmote_zephyr_tcp_sleep(&tcp, MIN(wake_ms, sample_ms));
        }
    }
}
