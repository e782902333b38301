/* Usage: driver CURVE CPU_BITS. Answers each line `OPERATION HEX...` with `STATUS HEX`, so that one
 * set of tests serves every build and provider. An empty argument is written "-". */
#include "driver.h"
#include "crypto/ec/nonce.h"
#include "crypto/ec/var.h"
#include <sigmote/hex.h>

typedef struct bytes {
    uint8_t data[96];
    size_t size;
} bytes;

static const sigmote_curve *curve;
static sigmote_cpu cpu;
static bytes in[3], out;

static void *result(size_t size) {
    out.size = size;
    return out.data;
}

static sigmote_status public_key(void) {
    sigmote_key *key;
    TRY(open_key(&key, curve, cpu, in[0].data));
    CHECK(key->curve == sigmote_curve_id_of(curve));
    memcpy(result(65), key->public_key, 65);
    return SIGMOTE_OK;
}

static sigmote_status sign(void) {
    sigmote_key *key;
    sigmote_status status;
    TRY(open_key(&key, curve, cpu, in[0].data));
    do {
        status = sigmote_sign_digest(key, result(65), in[1].data);
    } while (status == SIGMOTE_PENDING);
    return status;
}

static sigmote_status software_key(sigmote_software_key *key) {
    TRY(sigmote_software_key_init_sign_only(key, curve, in[0].data));
    key->cpu = cpu;
    return SIGMOTE_OK;
}

static sigmote_status hedged(void) {
    sigmote_software_key key;
    TRY(software_key(&key));
    return sigmote_sign_hedged(&key, result(65), in[1].data, in[2].data);
}

static sigmote_status with_nonce(void) {
    sigmote_software_key key;
    TRY(software_key(&key));
    return sigmote_sign_with_nonce(&key, result(65), in[1].data, in[2].data);
}

static sigmote_status ecdh(void) {
    sigmote_software_key key;
    TRY(software_key(&key));
    return sigmote_ecdh(&key, result(32), in[1].data, in[1].size);
}

static sigmote_status verify(void) {
    return sigmote_verify(curve, in[0].data, in[0].size, in[1].data, (void *)in[2].data);
}

static sigmote_status recover(void) {
    return sigmote_recover(curve, result(65), in[0].data, (void *)in[1].data);
}

static sigmote_status parse(void) {
    return sigmote_public_key_parse(curve, result(65), in[0].data, in[0].size);
}

static sigmote_status compress(void) {
    TRY(parse());
    sigmote_public_key_compress(result(33), out.data);
    return SIGMOTE_OK;
}

/* Infinity is no bytes. */
static sigmote_status store_point(const jacobian *point) {
    affine plain;
    sigmote_point_to_affine(curve, &plain, point);
    sigmote_point_store(curve, result(sigmote_num_is_zero(&point->z) ? 0 : 65), &plain);
    return SIGMOTE_OK;
}

static sigmote_status add_points(void) {
    affine first, second;
    jacobian sum;
    if (!sigmote_point_parse_var(curve, &first, in[0].data, in[0].size) ||
        !sigmote_point_parse_var(curve, &second, in[1].data, in[1].size)) {
        return SIGMOTE_ERR_KEY;
    }
    sigmote_point_from_affine(curve, &sum, &first);
    sigmote_point_add_complete(curve, &sum, &second);
    return store_point(&sum);
}

static sigmote_status store_three(const num values[3]) {
    for (size_t i = 0; i < 3; i++) {
        sigmote_num_store((uint8_t *)result(96) + 32 * i, &values[i]);
    }
    return SIGMOTE_OK;
}

/* The leaves for public numbers must agree with the others, off the curve too. */
static void check_var_leaves(const num *a, const num *b, const num expected[3]) {
    sigmote_curve room;
    const sigmote_curve *var = sigmote_curve_var(&room, curve);
    num values[3];
    var->add(&values[0], a, b);
    var->sub(&values[1], a, b);
    var->mul(&values[2], a, b);
    CHECK_BYTES(values, expected, sizeof values);
    var->sqr(&values[0], a);
    curve->sqr(&values[1], a);
    CHECK_BYTES(&values[0], &values[1], sizeof *values);
    if (var == curve) {
        return;
    }
    jacobian points[2] = {{*a, *b, expected[2]}, {*a, *b, expected[2]}};
    var->twice(var, &points[0]);
    curve->twice(curve, &points[1]);
    num *const by_power[] = {&points[0].z, &points[0].x, &points[0].y};
    for (size_t power = 0; power < 3; power++) {
        for (size_t i = power; i < 3; i++) {
            curve->add(by_power[i], by_power[i], by_power[i]);
        }
    }
    var->add_affine(var, &points[0], &(affine){*b, *a});
    curve->add_affine(curve, &points[1], &(affine){*b, *a});
    CHECK_BYTES(&points[0], &points[1], sizeof *points);
}

/* a G + b Q */
static sigmote_status combine(void) {
    sigmote_curve room;
    num a, b;
    affine point;
    jacobian sum;
    sigmote_num_load(&a, in[0].data);
    sigmote_num_load(&b, in[1].data);
    CHECK(sigmote_point_parse_var(curve, &point, in[2].data, in[2].size));
    sigmote_combine_var(sigmote_curve_var(&room, curve), &sum, &a, &point, &b);
    return store_point(&sum);
}

/* a + b, a - b and a b / R, on raw limbs. */
static sigmote_status field(void) {
    num a, b, values[3], square;
    sigmote_num_load(&a, in[0].data);
    sigmote_num_load(&b, in[1].data);
    curve->add(&values[0], &a, &b);
    curve->sub(&values[1], &a, &b);
    curve->mul(&values[2], &a, &b);
    check_var_leaves(&a, &b, values);
    curve->sqr(&square, &a);
    curve->mul(&a, &a, &a);
    CHECK_BYTES(&square, &a, sizeof a);
    return store_three(values);
}

/* 1/a modulo p, then 1/b and a b modulo n. */
static sigmote_status inverses(void) {
    const curve_constants *constants = curve->constants;
    num values[3];
    sigmote_num_load(&values[0], in[0].data);
    sigmote_num_load(&values[1], in[1].data);
    sigmote_mod_mul(&constants->n, &values[2], &values[0], &values[1]);
    num quick[2] = {values[0], values[1]};
    sigmote_invert_var(&constants->p, &quick[0]);
    sigmote_invert_var(&constants->n, &quick[1]);
    curve->invert((invert_job[]){{&constants->p, &values[0]}, {&constants->n, &values[1]}}, 2);
    CHECK_BYTES(quick, values, sizeof quick);
    return store_three(values);
}

static sigmote_status backend(void) {
    const char *name = sigmote_curve_backend(curve);
    memcpy(result(strlen(name)), name, strlen(name)); // NOLINT(bugprone-not-null-terminated-result)
    return SIGMOTE_OK;
}

static sigmote_status perform(const char *name) {
    static const struct {
        const char *name;
        sigmote_status (*run)(void);
    } operations[] = {
        {"public_key", public_key}, {"sign", sign},       {"hedged", hedged},
        {"with_nonce", with_nonce}, {"ecdh", ecdh},       {"verify", verify},
        {"recover", recover},       {"parse", parse},     {"compress", compress},
        {"add_points", add_points}, {"field", field},     {"inverses", inverses},
        {"backend", backend},       {"combine", combine},
    };
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (strcmp(name, operations[i].name) == 0) {
            return operations[i].run();
        }
    }
    return SIGMOTE_ERR_UNSUPPORTED;
}

int main(int count, char **words) {
    CHECK(count == 3);
    cpu = (sigmote_cpu)strtoul(words[2], NULL, 0);
    curve =
        sigmote_curve_on(strcmp(words[1], "p256") == 0 ? sigmote_p256() : sigmote_secp256k1(), cpu);
    start_provider();
    char line[1024], hex[2 * sizeof out.data];
    while (fgets(line, sizeof line, stdin) != NULL) {
        const char *name = strtok(line, " \n"), *word;
        memset(in, 0, sizeof in);
        for (bytes *next = in; (word = strtok(NULL, " \n")) != NULL; next++) {
            CHECK(next < in + 3 && strlen(word) <= sizeof hex);
            next->size = strlen(word) / 2;
            CHECK_OK(sigmote_hex_decode(next->data, next->size, word, 2 * next->size));
        }
        out.size = 0;
        sigmote_status status = perform(name);
        sigmote_hex_encode(hex, out.data, out.size);
        printf("%s %.*s\n", sigmote_status_name(status), (int)(2 * out.size), hex);
    }
}
