/* An LM35 on an ESP32, as in Kösemen 2022: a temperature a minute goes to the registry. The first
 * line on the serial port is for `sigmote device add`. */
#include <Sigmote.h>
#include <WiFi.h>

static const char WIFI_NAME[] = "", WIFI_PASSWORD[] = "";
static const char NODE_URL[] = "http://192.168.1.2:8545";
static const char CA_PEM[] = R"()"; /* For an https URL: the node's authority. */
static const char CONTRACT[] = "";  /* From `sigmote deploy`. */
static const uint64_t CHAIN_ID = 1337;
static const uint8_t LM35_PIN = 34;
static const uint32_t INTERVAL_MS = 60000;

SET_LOOP_TASK_STACK_SIZE(10240); /* For a TLS handshake. */

static sigmote_clock board_clock = sigmote_esp_clock();
static sigmote_entropy entropy = sigmote_esp_entropy();
static sigmote_flash flash;
static sigmote_esp_connection connection;
static sigmote_endpoint node;
static sigmote_software_key key;
static sigmote_eth_device device;

static void require(sigmote_status status, const char *what) {
    while (status != SIGMOTE_OK) {
        Serial.printf("%s: %s\n", what, sigmote_status_text(status));
        delay(5000);
    }
}

void setup() {
    Serial.begin(115200);
    WiFi.begin(WIFI_NAME, WIFI_PASSWORD);
    configTime(0, 0, "pool.ntp.org");

    char record[SIGMOTE_ENROL_SIZE];
    require(sigmote_esp_key_open(&key, sigmote_secp256k1()), "key");
    require(sigmote_enrol(&key.key, record, nullptr), "enrolment");
    Serial.println(record);

    static const char *const channels[] = {"temperature"};
    require(sigmote_esp_flash_open(&flash, "outbox"), "the partition `outbox`");
    sigmote_tls_options tls = {};
    tls.clock = &board_clock;
    tls.ca_pem = CA_PEM;
    require(sigmote_esp_endpoint(&connection, &node, NODE_URL, &tls), "NODE_URL or CA_PEM");
    sigmote_eth_device_config config = {};
    config.flash = &flash;
    config.clock = &board_clock;
    config.entropy = &entropy;
    config.node = &node;
    config.key = &key.key;
    config.chain_id = CHAIN_ID;
    config.contract = CONTRACT;
    config.channels = channels;
    config.channel_count = 1;
    config.client.clock_wait_ms = INTERVAL_MS;
    require(sigmote_eth_device_start(&device, &config), "CONTRACT or the outbox");
}

void loop() {
    static uint64_t sample_ms;
    uint64_t wake_ms, now_ms = board_clock.ticks_ms(nullptr);
    sigmote_status delivery = sigmote_client_poll(&device.client, &wake_ms);
    if (now_ms >= sample_ms) {
        sample_ms = now_ms + INTERVAL_MS;
        /* The LM35 gives 10 mV a degree, so millivolts are tenths of a degree. */
        sigmote_value celsius = {analogReadMilliVolts(LM35_PIN), -1, false};
        sigmote_status stored = sigmote_outbox_append_now(&device.outbox, &board_clock, &celsius);
        Serial.printf("store: %s; delivery: %s\n", sigmote_status_text(stored),
                      sigmote_status_text(delivery));
    } else {
        sigmote_esp_sleep(wake_ms < sample_ms ? wake_ms : sample_ms);
    }
}
