/* A vector of LS_VECTOR_BYTES, seen as independent blocks of 16 bytes. C's operators do the
 * arithmetic, and this file has all that depends on the instruction set. Little-endian only. */
#ifndef LS_VECTOR_H
#define LS_VECTOR_H

#include "../parts.h"

#define VECTOR_BLOCKS (LS_VECTOR_BYTES / 16)

typedef uint64_t vector __attribute__((vector_size(LS_VECTOR_BYTES)));
typedef uint32_t word_vector __attribute__((vector_size(LS_VECTOR_BYTES)));
typedef uint8_t byte_vector __attribute__((vector_size(LS_VECTOR_BYTES)));
typedef int8_t signed_byte_vector __attribute__((vector_size(LS_VECTOR_BYTES)));

/* EACH_BLOCK repeats one block's elements. The AES rounds are those of AES-NI, which add the key
 * last. SHUFFLE takes each block's bytes by index, and an index of 128 or more gives 0. */
#if defined(__aarch64__)
#include <arm_neon.h>
#define EACH_BLOCK(...) __VA_ARGS__
#define SUBSTITUTE(x) vaeseq_u8((uint8x16_t)(x), vdupq_n_u8(0))
#define AES_ROUND(x, key) ((vector)vaesmcq_u8(SUBSTITUTE(x)) ^ (key))
#define AES_LAST_ROUND(x, key) ((vector)SUBSTITUTE(x) ^ (key))
#define SHUFFLE(x, indices) (vector) vqtbl1q_u8((uint8x16_t)(x), (uint8x16_t)(indices))
#else
#include <immintrin.h>
#if LS_VECTOR_BYTES == 64
#define EACH_BLOCK(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define AES_ROUND(x, key) (vector) _mm512_aesenc_epi128((__m512i)(x), (__m512i)(key))
#define AES_LAST_ROUND(x, key) (vector) _mm512_aesenclast_epi128((__m512i)(x), (__m512i)(key))
#define SHUFFLE(x, indices) (vector) _mm512_shuffle_epi8((__m512i)(x), (__m512i)(indices))
#elif LS_VECTOR_BYTES == 32
#define EACH_BLOCK(...) __VA_ARGS__, __VA_ARGS__
#define AES_ROUND(x, key) (vector) _mm256_aesenc_epi128((__m256i)(x), (__m256i)(key))
#define AES_LAST_ROUND(x, key) (vector) _mm256_aesenclast_epi128((__m256i)(x), (__m256i)(key))
#define SHUFFLE(x, indices) (vector) _mm256_shuffle_epi8((__m256i)(x), (__m256i)(indices))
#else
#define EACH_BLOCK(...) __VA_ARGS__
#define AES_ROUND(x, key) (vector) _mm_aesenc_si128((__m128i)(x), (__m128i)(key))
#define AES_LAST_ROUND(x, key) (vector) _mm_aesenclast_si128((__m128i)(x), (__m128i)(key))
#define SHUFFLE(x, indices) (vector) _mm_shuffle_epi8((__m128i)(x), (__m128i)(indices))
#endif
#endif

#define BYTES(...) ((vector)(byte_vector){EACH_BLOCK(__VA_ARGS__)})
#define WORDS(...) ((vector)(word_vector){EACH_BLOCK(__VA_ARGS__)})
#define HALVES(...) ((vector){EACH_BLOCK(__VA_ARGS__)})

LS_INLINE vector load_vector(const void *in) {
    vector x;
    memcpy(&x, in, sizeof x);
    return x;
}

LS_INLINE void store_vector(void *out, vector x) {
    memcpy(out, &x, sizeof x);
}

LS_INLINE vector repeat_block(const void *block) {
    uint64_t halves[2];
    memcpy(halves, block, sizeof halves);
    return HALVES(halves[0], halves[1]);
}

/* Block i of an array of vectors. */
LS_INLINE uint8_t *block_at(vector *vectors, size_t i) {
    return (uint8_t *)vectors + 16 * i;
}

LS_INLINE vector add_bytes(vector a, vector b) {
    return (vector)((byte_vector)a + (byte_vector)b);
}

LS_INLINE vector add_words(vector a, vector b) {
    return (vector)((word_vector)a + (word_vector)b);
}

LS_INLINE vector reverse_bytes(vector x) {
    return SHUFFLE(x, BYTES(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
}

#endif
