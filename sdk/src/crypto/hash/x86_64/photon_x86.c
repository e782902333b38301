/* PHOTON's permutation with a row in each vector. A byte shuffle serves as the 4-bit S-box and as
 * multiplication in GF(16), and AES-NI as the 8-bit S-box, so no cell ever forms an address. */
#include "base/config.h"
#include "crypto/hash/bits.h"
#include "crypto/hash/photon.h"

#if SIGMOTE_X86_64
#include <immintrin.h>

#define TUNED __attribute__((target("avx2,aes")))

/* A shuffle that rotates a row left, whose cell k is found at byte k * stride, modulo 16. */
ALWAYS_INLINE TUNED __m128i rotation(unsigned side, unsigned by, unsigned stride) {
    uint64_t from = 0;
    UNROLLED for (unsigned j = 0; j < 8; j++) {
        from |= (uint64_t)(j < side ? (j + by) % side * stride % 16 : 0x80) << 8 * j;
    }
    return _mm_set_epi64x(-1, (long long)from);
}

/* Each of the 16 cells times `factor`. With a constant factor this folds to a constant. */
ALWAYS_INLINE TUNED __m128i products(unsigned factor) {
    const __m128i times[4] = {
        _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
        _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 3, 1, 7, 5, 11, 9, 15, 13),
        _mm_setr_epi8(0, 4, 8, 12, 3, 7, 11, 15, 6, 2, 14, 10, 5, 1, 13, 9),
        _mm_setr_epi8(0, 8, 3, 11, 6, 14, 5, 13, 12, 4, 15, 7, 10, 2, 9, 1),
    };
    __m128i sum = _mm_setzero_si128();
    UNROLLED for (unsigned bit = 0; bit < 4; bit++) {
        if (factor >> bit & 1) {
            sum ^= times[bit];
        }
    }
    return sum;
}

/* `row` has room for two states: each step of the serial matrix appends a row. */
ALWAYS_INLINE TUNED void round_of_nibbles(__m128i row[16], const photon_shape *shape) {
    const __m128i sbox = _mm_setr_epi8(12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2);
    UNROLLED for (unsigned i = 0; i < shape->side; i++) {
        row[i] = _mm_shuffle_epi8(_mm_shuffle_epi8(sbox, row[i]), rotation(shape->side, i, 1));
    }
    UNROLLED for (unsigned i = 0; i < shape->side; i++) {
        __m128i sum = _mm_setzero_si128();
        UNROLLED for (unsigned j = 0; j < shape->side; j++) {
            unsigned factor = shape->mix[j];
            sum ^= factor == 1 ? row[i + j] : _mm_shuffle_epi8(products(factor), row[i + j]);
            OPAQUE(sum, "x");
        }
        row[shape->side + i] = sum;
    }
}

ALWAYS_INLINE TUNED __m128i times_two(__m128i cells) {
    return _mm_add_epi8(cells, cells) ^
           (_mm_cmpgt_epi8(_mm_setzero_si128(), cells) & _mm_set1_epi8(0x1b));
}

/* `sum` plus four times `cells`, in four steps: every new row waits for this. */
ALWAYS_INLINE TUNED __m128i add_times_four(__m128i sum, __m128i cells) {
    const __m128i reductions = _mm_cvtsi32_si128(0x2d361b00);
    __m128i carries = _mm_srli_epi16(cells, 6) & _mm_set1_epi8(3);
    __m128i twice = _mm_add_epi8(cells, cells);
    sum ^= _mm_add_epi8(twice, twice);
    OPAQUE(sum, "x");
    return sum ^ _mm_shuffle_epi8(reductions, carries);
}

ALWAYS_INLINE TUNED void round_of_bytes(__m128i row[16]) {
    /* AES's own ShiftRows sends byte k to 13k, which the rotation undoes. */
    UNROLLED for (unsigned i = 0; i < 6; i++) {
        row[i] =
            _mm_shuffle_epi8(_mm_aesenclast_si128(row[i], _mm_setzero_si128()), rotation(6, i, 13));
    }
    UNROLLED for (unsigned i = 0; i < 6; i++) {
        const __m128i *x = row + i; /* The factors are 2, 3, 1, 2, 1, 4. */
        __m128i sum = times_two(x[0] ^ x[1] ^ x[3]) ^ x[1] ^ x[2];
        OPAQUE(sum, "x");
        row[6 + i] = add_times_four(sum ^ x[4], x[5]);
    }
}

ALWAYS_INLINE TUNED void permute(uint64_t rows[8], const photon_shape *shape) {
    __m128i row[16];
    UNROLLED for (unsigned i = 0; i < shape->side; i++) {
        row[shape->side + i] = _mm_cvtsi64_si128((long long)rows[i]);
    }
    for (size_t round = 0; round < PHOTON_ROUNDS; round++) {
        __m128i constant = _mm_cvtsi32_si128(photon_round_constants[round]);
        UNROLLED for (unsigned i = 0; i < shape->side; i++) {
            __m128i added = constant ^ _mm_cvtsi32_si128(shape->row_constants[i]);
            OPAQUE(added, "x");
            row[i] = row[shape->side + i] ^ added;
        }
        if (shape->cell_bits == 4) {
            round_of_nibbles(row, shape);
        } else {
            round_of_bytes(row);
        }
    }
    UNROLLED for (unsigned i = 0; i < shape->side; i++) {
        rows[i] = (uint64_t)_mm_cvtsi128_si64(row[shape->side + i]);
    }
}

#define PERMUTATION(state)                                      \
    TUNED void sigmote_photon_##state##_x86(uint64_t rows[8]) { \
        permute(rows, &photon_##state);                         \
    }

PERMUTATION(100)
PERMUTATION(144)
PERMUTATION(196)
PERMUTATION(256)
PERMUTATION(288)
#endif
