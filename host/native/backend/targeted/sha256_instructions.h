/* The SHA-256 instructions of x86 and ARMv8 behind one interface. A vector holds four words. */
#ifndef LS_SHA256_INSTRUCTIONS_H
#define LS_SHA256_INSTRUCTIONS_H

#include "vector.h"

/* A state comes in two orders: the one that the rounds want, and the digest's. In the latter, byte
 * i of a digest is byte i ^ DIGEST_FLIP. */
typedef struct {
    vector first, second;
} hash_state;

#if defined(__aarch64__)
#define DIGEST_FLIP 3

LS_INLINE hash_state to_round_order(hash_state state) {
    return state;
}

LS_INLINE hash_state to_digest_order(hash_state state) {
    return state;
}

LS_INLINE hash_state four_rounds(hash_state state, vector inputs) {
    uint32x4_t abcd = (uint32x4_t)state.first, efgh = (uint32x4_t)state.second;
    return (hash_state){(vector)vsha256hq_u32(abcd, efgh, (uint32x4_t)inputs),
                        (vector)vsha256h2q_u32(efgh, abcd, (uint32x4_t)inputs)};
}

LS_INLINE vector next_four_words(vector oldest, vector older, vector newer, vector newest) {
    uint32x4_t partial = vsha256su0q_u32((uint32x4_t)oldest, (uint32x4_t)older);
    return (vector)vsha256su1q_u32(partial, (uint32x4_t)newer, (uint32x4_t)newest);
}

#else
#define DIGEST_FLIP 15

/* Swaps dcba, hgfe and feba, hgdc, either way. */
LS_INLINE hash_state to_round_order(hash_state state) {
    __m128i first = (__m128i)state.first, second = (__m128i)state.second;
    return (hash_state){(vector)_mm_unpackhi_epi64(second, first),
                        (vector)_mm_unpacklo_epi64(second, first)};
}

LS_INLINE hash_state to_digest_order(hash_state state) {
    return to_round_order(state);
}

LS_INLINE hash_state four_rounds(hash_state state, vector inputs) {
    __m128i abef = (__m128i)state.first, cdgh = (__m128i)state.second;
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, (__m128i)inputs);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32((__m128i)inputs, 0x0E));
    return (hash_state){(vector)abef, (vector)cdgh};
}

LS_INLINE vector next_four_words(vector oldest, vector older, vector newer, vector newest) {
    __m128i partial = _mm_sha256msg1_epu32((__m128i)oldest, (__m128i)older);
    partial = _mm_add_epi32(partial, _mm_alignr_epi8((__m128i)newest, (__m128i)newer, 4));
    return (vector)_mm_sha256msg2_epu32(partial, (__m128i)newest);
}
#endif

#endif
