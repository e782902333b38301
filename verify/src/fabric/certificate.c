#include "fabric/certificate.h"
#include "codec/utf8.h"

enum { INTEGER = 2, BITS = 3, OCTETS = 4, OID = 6, UTF8 = 12, PRINTABLE = 19, IA5 = 22 };
enum { UTC_TIME = 23, GENERAL_TIME = 24, SEQUENCE = 0x30, SET = 0x31, EXTENSIONS = 0xa3 };
enum { EMAIL = 0x81, HOST = 0x82, ADDRESS = 0x87 };

/* What a piece of a shape stands for. */
enum { AS_WRITTEN, OWN_NAME, OWN_EXTENSION };

#define BYTES(text) ((span){(const uint8_t *)(text), sizeof(text) - 1})

static bool skip(span *rest, span expected) {
    if (rest->size < expected.size || memcmp(rest->data, expected.data, expected.size) != 0) {
        return false;
    }
    *rest = (span){rest->data + expected.size, rest->size - expected.size};
    return true;
}

static bool skip_line_end(span *rest) {
    return skip(rest, BYTES("\n")) || skip(rest, BYTES("\r\n"));
}

/* A digit's value plus one, or 0. */
static unsigned digit_of(unsigned c) {
    return (c - 'A' < 26) * (c - 'A' + 1) + (c - 'a' < 26) * (c - 'a' + 27) +
           (c - '0' < 10) * (c - '0' + 53) + (c == '+') * 63 + (c == '/') * 64;
}

/* One block without headers, in lines of whole groups, with nothing around it. The SDK's decoder
 * is small, but would take longer than the certificate's signature. */
static bool decode_pem(certificate *out, span *der, span rest) {
    size_t size = 0, padding = 0;
    if (!skip(&rest, BYTES("-----BEGIN CERTIFICATE-----"))) {
        return false;
    }
    while (skip_line_end(&rest)) {
        if (skip(&rest, BYTES("-----END CERTIFICATE-----"))) {
            skip_line_end(&rest);
            *der = (span){out->der, size - padding};
            return rest.size == 0;
        }
        for (; padding == 0 && rest.size >= 4 && rest.data[0] > '\r';
             rest.data += 4, rest.size -= 4) {
            padding = rest.data[3] != '=' ? 0 : rest.data[2] != '=' ? 1 : 2;
            uint32_t group = 0;
            for (size_t i = 0; i < 4; i++) {
                group = group << 6 | (i < 4 - padding ? digit_of(rest.data[i]) - 1 : 0);
            }
            /* What is no digit has set the high bits. */
            if (group >> 24 != 0 || size + 3 > sizeof out->der) {
                return false;
            }
            for (int shift = 16; shift >= 0; shift -= 8) {
                out->der[size++] = (uint8_t)(group >> shift);
            }
        }
    }
    return false;
}

typedef struct element {
    uint8_t tag;
    span whole, content;
} element;

static bool take_any(span *rest, element *out) {
    if (rest->size < 2 || (rest->data[0] & 0x1f) == 0x1f) {
        return false;
    }
    size_t size = rest->data[1], head = size < 0x80 ? 2 : size - 0x80 + 2;
    if (size >= 0x80) {
        if (head < 3 || head > 4 || head > rest->size) {
            return false;
        }
        size = head == 3 ? rest->data[2] : (size_t)rest->data[2] << 8 | rest->data[3];
        if (size < (head == 3 ? 0x80U : 0x100U)) {
            return false;
        }
    }
    if (size > rest->size - head) {
        return false;
    }
    *out = (element){rest->data[0], {rest->data, head + size}, {rest->data + head, size}};
    *rest = (span){rest->data + head + size, rest->size - head - size};
    return true;
}

static bool take(span *rest, element *out, uint8_t tag) {
    return take_any(rest, out) && out->tag == tag;
}

static bool take_last(span rest, element *out, uint8_t tag) {
    return take(&rest, out, tag) && rest.size == 0;
}

static bool keep(certificate *out, uint8_t kind, span piece) {
    if (piece.size + 3 > sizeof out->shape - out->shape_size) {
        return false;
    }
    uint8_t head[] = {kind, (uint8_t)(piece.size >> 8), (uint8_t)piece.size};
    span_copy(span_copy(out->shape + out->shape_size, (span){head, sizeof head}), piece);
    out->shape_size += sizeof head + piece.size;
    return true;
}

static bool read_serial(certificate *out, span digits) {
    bool is_padded = digits.size > 0 && digits.data[0] == 0;
    if (digits.size == 0 || digits.size > SERIAL_SIZE || digits.data[0] >= 0x80 ||
        (is_padded && (digits.size == 1 || digits.data[1] < 0x80))) {
        return false;
    }
    memset(out->serial, 0, SERIAL_SIZE);
    span_copy(out->serial + SERIAL_SIZE - digits.size, digits);
    return true;
}

static bool read_time(span *rest, int64_t *out) {
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    enum { CENTURY, YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, PARTS };
    element time;
    if (!take_any(rest, &time) || (time.tag != UTC_TIME && time.tag != GENERAL_TIME)) {
        return false;
    }
    int part[PARTS] = {0}, at = time.tag == UTC_TIME ? YEAR : CENTURY;
    const uint8_t *text = time.content.data;
    if (time.content.size != 2U * (PARTS - at) + 1 || text[time.content.size - 1] != 'Z') {
        return false;
    }
    for (; at < PARTS; at++, text += 2) {
        if (text[0] < '0' || text[0] > '9' || text[1] < '0' || text[1] > '9') {
            return false;
        }
        part[at] = 10 * (text[0] - '0') + text[1] - '0';
    }
    int century = time.tag == GENERAL_TIME ? part[CENTURY] : part[YEAR] < 50 ? 20 : 19;
    int year = 100 * century + part[YEAR], month = part[MONTH], past = year - 1;
    int leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (year == 0 || month < 1 || month > 12 || part[DAY] < 1 ||
        part[DAY] > before[month] - before[month - 1] + (month == 2 ? leap : 0) ||
        part[HOUR] > 23 || part[MINUTE] > 59 || part[SECOND] > 59) {
        return false;
    }
    int64_t days = 365 * past + past / 4 - past / 100 + past / 400 - 719162 + before[month - 1] +
                   (month > 2 ? leap : 0) + part[DAY] - 1;
    *out = ((days * 24 + part[HOUR]) * 60 + part[MINUTE]) * 60 + part[SECOND];
    return true;
}

static bool is_plain(span text, bool is_printable) {
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.data[i];
        if (c < ' ' || c > '~' || (is_printable && !digit_of(c) && !strchr(" '(),-.:=?", c))) {
            return false;
        }
    }
    return text.size > 0;
}

static bool is_own_text(const element *value) {
    span text = value->content;
    return value->tag == UTF8 ? text.size > 0 && sigmote_utf8_valid(text.data, text.size)
                              : (value->tag == PRINTABLE || value->tag == IA5) &&
                                    is_plain(text, value->tag == PRINTABLE);
}

/* A name of one attribute is the owner's, unless it is an organisational unit, which gives roles.
 */
static bool read_subject(certificate *out, span rest) {
    for (element set, pair, type, value; rest.size > 0;) {
        if (!take(&rest, &set, SET)) {
            return false;
        }
        bool is_own = take_last(set.content, &pair, SEQUENCE) && take(&pair.content, &type, OID) &&
                      !span_equals(type.content, BYTES("\x55\x04\x0b")) &&
                      take_any(&pair.content, &value) && pair.content.size == 0 &&
                      is_own_text(&value);
        /* Its type, and the tag of its value */
        if (!keep(out, is_own ? OWN_NAME : AS_WRITTEN,
                  is_own ? (span){type.whole.data, type.whole.size + 1} : set.whole)) {
            return false;
        }
    }
    return true;
}

static bool read_key(certificate *out, const element *info) {
    span p256 = BYTES("\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01"
                      "\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00");
    span ed25519 = BYTES("\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00");
    out->key = info->content;
    if (skip(&out->key, p256)) {
        out->kind = SIGMOTE_SIGNER_P256;
        return out->key.size == 65 && out->key.data[0] == 4 && keep(out, AS_WRITTEN, p256);
    }
    out->kind = SIGMOTE_SIGNER_ED25519;
    return skip(&out->key, ed25519) && out->key.size == 32 && keep(out, AS_WRITTEN, ed25519);
}

static bool are_plain_names(span value) {
    element names, name;
    if (!take_last(value, &names, SEQUENCE)) {
        return false;
    }
    do {
        if (!take_any(&names.content, &name) ||
            !(name.tag == ADDRESS
                  ? name.content.size == 4 || name.content.size == 16
                  : (name.tag == EMAIL || name.tag == HOST) && is_plain(name.content, false))) {
            return false;
        }
    } while (names.content.size > 0);
    return true;
}

/* The key's identifier, other names, and the attributes that Fabric CA adds are the owner's. */
static bool is_own_extension(span rest, span *head) {
    element type, value, inner;
    *head = rest;
    if (!take(&rest, &type, OID)) {
        return false;
    }
    skip(&rest, BYTES("\x01\x01\xff")); /* Critical */
    head->size -= rest.size;
    if (!take_last(rest, &value, OCTETS)) {
        return false;
    }
    if (span_equals(type.content, BYTES("\x55\x1d\x0e"))) {
        return take_last(value.content, &inner, OCTETS);
    }
    if (span_equals(type.content, BYTES("\x55\x1d\x11"))) {
        return are_plain_names(value.content);
    }
    return span_equals(type.content, BYTES("\x2a\x03\x04\x05\x06\x07\x08\x01"));
}

static bool read_extensions(certificate *out, span rest) {
    element outer, list, each;
    if (rest.size == 0) {
        return true;
    }
    if (!take_last(rest, &outer, EXTENSIONS) || !take_last(outer.content, &list, SEQUENCE)) {
        return false;
    }
    do {
        span head;
        if (!take(&list.content, &each, SEQUENCE) ||
            !(is_own_extension(each.content, &head) ? keep(out, OWN_EXTENSION, head)
                                                    : keep(out, AS_WRITTEN, each.whole))) {
            return false;
        }
    } while (list.content.size > 0);
    return true;
}

static bool read_signed_part(certificate *out, span rest, span algorithm) {
    element serial, issuer, validity, subject, key;
    return skip(&rest, BYTES("\xa0\x03\x02\x01\x02")) /* Version 3 */ &&
           take(&rest, &serial, INTEGER) && read_serial(out, serial.content) &&
           skip(&rest, algorithm) && keep(out, AS_WRITTEN, algorithm) &&
           take(&rest, &issuer, SEQUENCE) && keep(out, AS_WRITTEN, issuer.whole) &&
           take(&rest, &validity, SEQUENCE) && read_time(&validity.content, &out->start) &&
           read_time(&validity.content, &out->end) && validity.content.size == 0 &&
           take(&rest, &subject, SEQUENCE) && read_subject(out, subject.content) &&
           take(&rest, &key, SEQUENCE) && read_key(out, &key) && read_extensions(out, rest);
}

bool sigmote_certificate_read(certificate *out, span identity) {
    wire_message fields;
    span der;
    element whole, signed_part, algorithm, signature;
    if (identity.size > (size_t)2 * MAX_CERTIFICATE ||
        !sigmote_wire_read(&fields, identity, SHAPE_NAMED) ||
        identity.size > fields.bytes[1].size + fields.bytes[2].size + 6 /* Two tags and sizes */ ||
        !decode_pem(out, &der, fields.bytes[2]) || !take_last(der, &whole, SEQUENCE) ||
        !take(&whole.content, &signed_part, SEQUENCE) ||
        !take(&whole.content, &algorithm, SEQUENCE) ||
        !take_last(whole.content, &signature, BITS) || !skip(&signature.content, BYTES("\0"))) {
        return false;
    }
    out->msp = fields.bytes[1], out->shape_size = 0;
    out->signed_part = signed_part.whole, out->signature = signature.content;
    return read_signed_part(out, signed_part.content, algorithm.whole);
}
