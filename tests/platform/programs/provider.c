/* The provider and the device files, against the SDK's software and with bad requests. */
#include <errno.h>
#include <fcntl.h>
#include <sigmote/eth_tx.h>
#include <sigmote/guest.h>
#include <sigmote/linux.h>
#include <sigmote/linux_ioctl.h>
#include <sigmote/tile_regs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CHECK(holds) ((holds) ? (void)0 : sigmote_guest_fail("line %d: %s", __LINE__, #holds))
#define CHECK_OK(call) CHECK((call) == SIGMOTE_OK)

enum { SIZE = 5000 };

static uint8_t data[SIZE], ours[SIZE + 16], theirs[SIZE + 16], buffers[2][1024];
static sigmote_linux hardware, software;

/* Not in memory as far as the provider knows, so it goes through the buffer in parts. */
static sigmote_status read_data(const sigmote_source *source, uint8_t *out, size_t offset,
                                size_t size) {
    (void)source;
    memcpy(out, data + offset, size);
    return SIGMOTE_OK;
}

static void test_hashes(void) {
    static const size_t sizes[] = {0, 1, 55, 56, 111, 112, 135, 136, 1024, 1025, SIZE};
    for (unsigned hash = 0; hash <= SIGMOTE_LINUX_KECCAK256; hash++) {
        for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
            sigmote_source direct = sigmote_source_buffer(data, sizes[i]);
            sigmote_source parts = {.read = read_data, .size = sizes[i]};
            CHECK_OK(sigmote_linux_hash(&software, theirs, hash, &direct));
            CHECK_OK(sigmote_linux_hash(&hardware, ours, hash, i % 2 ? &direct : &parts));
            CHECK(memcmp(ours, theirs, 28) == 0);
        }
    }
}

static void test_cipher(sigmote_linux_function mode, size_t size, size_t key_size) {
    sigmote_linux_cipher cipher = {mode, false, data, key_size, data + 32, {data, 12, data, 7, 16}};
    bool gcm = mode == SIGMOTE_LINUX_AES_GCM;
    CHECK_OK(sigmote_linux_aes(&software, theirs, data, size, &cipher));
    CHECK_OK(sigmote_linux_aes(&hardware, ours, data, size, &cipher));
    CHECK(memcmp(ours, theirs, size + (gcm ? 16 : 0)) == 0);
    cipher.decrypt = true;
    CHECK_OK(sigmote_linux_aes(&hardware, ours, ours, size, &cipher));
    CHECK(memcmp(ours, data, size) == 0);
    theirs[size] ^= 1;
    CHECK(!gcm || sigmote_linux_aes(&hardware, ours, theirs, size, &cipher) == SIGMOTE_ERR_TAG);
}

static void check_signs_alike(sigmote_key *key, const sigmote_curve *curve) {
    sigmote_software_key plain;
    sigmote_signature one, other;
    CHECK_OK(sigmote_software_key_init(&plain, curve, data));
    CHECK(memcmp(key->public_key, plain.key.public_key, 65) == 0);
    for (size_t size = 100; size <= SIZE; size += SIZE - 100) { /* Within the buffer, and not */
        sigmote_eth_tx tx = {.chain_id = 1, .data = {.read = read_data, .size = size}};
        bool ethereum = key->curve == SIGMOTE_SECP256K1;
        CHECK_OK(ethereum ? sigmote_eth_tx_sign(key, &one, &tx)
                          : sigmote_sign_sha256(key, &one, &tx.data));
        CHECK_OK(ethereum ? sigmote_eth_tx_sign(&plain.key, &other, &tx)
                          : sigmote_sign_sha256(&plain.key, &other, &tx.data));
        CHECK(memcmp(&one, &other, sizeof one) == 0);
    }
    CHECK_OK(sigmote_sign_digest(key, &one, data));
    CHECK_OK(sigmote_linux_verify(&hardware, curve, key->public_key, data, &one));
    CHECK(sigmote_linux_verify(&hardware, curve, key->public_key, data + 1, &one) ==
          SIGMOTE_ERR_SIGNATURE);
}

static void test_sealed_key(const sigmote_curve *curve) {
    sigmote_linux_key key;
    uint8_t wrapped[SIGMOTE_LINUX_WRAPPED_SIZE];
    CHECK(sigmote_linux_key_open(&key, &hardware, curve, 1) == SIGMOTE_ERR_NOT_FOUND);
    CHECK_OK(sigmote_linux_key_seal(&key, &hardware, curve, 1, data));
    CHECK_OK(sigmote_linux_key_wrap(&key, wrapped));
    CHECK(sigmote_linux_key_generate(&key, &hardware, curve, 1) == SIGMOTE_ERR_FULL);
    CHECK_OK(sigmote_linux_key_erase(&hardware, 1));
    wrapped[40] ^= 1;
    CHECK(sigmote_linux_key_unwrap(&key, &hardware, curve, 1, wrapped) == SIGMOTE_ERR_TAG);
    wrapped[40] ^= 1;
    CHECK_OK(sigmote_linux_key_unwrap(&key, &hardware, curve, 1, wrapped));
    check_signs_alike(&key.key, curve);
    CHECK_OK(sigmote_linux_key_erase(&hardware, 1));
}

static int refusal(int tile, struct sigmote_tile_request request) {
    return ioctl(tile, SIGMOTE_IOCTL_TILE_RUN, &request) == 0 ? 0 : errno;
}

static void test_tile_refusals(int tile) {
    struct sigmote_tile_request good = {.op = SIGMOTE_TILE_OP_HASH,
                                        .algorithm = SIGMOTE_TILE_HASH_SHA256,
                                        .source = (uintptr_t)data,
                                        .size = SIZE};
    struct sigmote_tile_request bad[] = {good, good, good, good, good, good};
    bad[0].source = 0;
    bad[1].flags = SIGMOTE_TILE_FLAG_SOURCE_LIST;
    bad[2].op = 200;
    bad[3].algorithm = 200;
    bad[4].size = 1 << 24;
    bad[5].result_size = 60000;
    const int errors[] = {EFAULT, EINVAL, EINVAL, EINVAL, EMSGSIZE, EINVAL};
    for (size_t i = 0; i < sizeof errors / sizeof errors[0]; i++) {
        CHECK(refusal(tile, bad[i]) == errors[i] && refusal(tile, good) == 0);
    }

    memset(ours, 0xa5, SIZE);
    memset(theirs, 0xa5, SIZE);
    struct sigmote_tile_request forged = {.op = SIGMOTE_TILE_OP_AES,
                                          .algorithm = SIGMOTE_TILE_MODE_GCM,
                                          .flags = SIGMOTE_TILE_FLAG_DECRYPT,
                                          .key = (uintptr_t)data,
                                          .key_size = 16,
                                          .iv = (uintptr_t)data,
                                          .iv_size = 12,
                                          .source = (uintptr_t)data,
                                          .size = SIZE,
                                          .destination = (uintptr_t)ours,
                                          .result = (uintptr_t)data,
                                          .result_size = 16,
                                          .tag_size = 16};
    CHECK(refusal(tile, forged) == EBADMSG && memcmp(ours, theirs, SIZE) == 0);

    int random = open("/dev/hwrng", O_RDONLY);
    CHECK(random >= 0 && read(random, ours, 256) == 256 && read(random, theirs, 256) == 256);
    CHECK(memcmp(ours, theirs, 256) != 0 && memcmp(ours, ours + 128, 128) != 0);
    close(random);
}

static void test_block_refusals(int block) {
    CHECK(write(block, data, 64) < 0 && errno == EINVAL);
    CHECK(read(block, ours, 64) < 0 && errno == EINVAL);
    struct sigmote_block_setup setup = {.function = 99};
    CHECK(ioctl(block, SIGMOTE_IOCTL_BLOCK_SETUP, &setup) < 0 && errno == EOPNOTSUPP);
    setup.function = SIGMOTE_LINUX_SHA256;
    CHECK(ioctl(block, SIGMOTE_IOCTL_BLOCK_SETUP, &setup) == 0);
    CHECK(read(block, ours, 31) < 0 && errno == EMSGSIZE);
    CHECK(read(block, ours, 64) == 32 && ours[0] == 0xe3 && ours[31] == 0x55);
}

int main(void) {
    for (size_t i = 0; i < SIZE; i++) {
        data[i] = (uint8_t)(i * 31 + i / 251 + 1);
    }
    CHECK_OK(sigmote_linux_open(&hardware, buffers[0], sizeof buffers[0]));
    CHECK_OK(sigmote_linux_open(&software, buffers[1], sizeof buffers[1]));
    unsigned offloaded = 0;
    for (unsigned i = 0; i < SIGMOTE_LINUX_FUNCTIONS; i++) {
        hardware.break_even[i] = 0;
        software.break_even[i] = SIGMOTE_LINUX_NEVER;
        offloaded += sigmote_linux_has(&hardware, i);
    }
    test_hashes();
    test_cipher(SIGMOTE_LINUX_AES_ECB, 48, 16);
    test_cipher(SIGMOTE_LINUX_AES_CBC, 4096, 32);
    test_cipher(SIGMOTE_LINUX_AES_CTR, 1027, 16);
    test_cipher(SIGMOTE_LINUX_AES_GCM, 0, 16);
    test_cipher(SIGMOTE_LINUX_AES_GCM, SIZE, 32);
    int tile = open("/dev/sigmote-tile0", O_RDWR);
    const sigmote_curve *curves[] = {sigmote_secp256k1(), sigmote_p256()};
    for (size_t i = 0; i < 2; i++) {
        sigmote_linux_key key;
        CHECK_OK(sigmote_linux_key_init(&key, &hardware, curves[i], data));
        check_signs_alike(&key.key, curves[i]);
        if (tile >= 0) {
            test_sealed_key(curves[i]);
        }
    }
    if (tile >= 0) {
        test_tile_refusals(tile);
    } else {
        test_block_refusals(open("/dev/sigmote-block0", O_RDWR));
    }
    printf("%u\n", offloaded);
    return 0;
}
