/* AES-128 and the schemes' arithmetic on every block of a vector. Functions that take a `count`
 * interleave that many vectors, to hide the rounds' latency; it must be a constant. */
#ifndef LS_AES_ROUNDS_H
#define LS_AES_ROUNDS_H

#include "aes_schedule.h"

/* As many vectors as keep the AES units busy: under one key, and with a key schedule each. */
#define FIXED_KEY_VECTORS 8
#define OWN_KEY_VECTORS SCHEDULE_VECTORS

typedef struct {
    vector rounds[AES_ROUNDS + 1];
} expanded_key;

/* The number as a big-endian block. */
LS_INLINE vector number_block(uint64_t number) {
    return HALVES(0, __builtin_bswap64(number));
}

LS_INLINE vector cipher_round(vector x, vector key, int round) {
    return round == 0 ? x ^ key : round < AES_ROUNDS ? AES_ROUND(x, key) : AES_LAST_ROUND(x, key);
}

LS_INLINE void expand_chain_key(expanded_key *key) {
    key_schedule schedule;
    key->rounds[0] = repeat_block(LS_AES_CHAIN_KEY);
    begin_schedule(&schedule, key->rounds, 1);
    LS_UNROLLED
    for (int round = 1; round <= AES_ROUNDS; round++) {
        advance_schedule(&schedule, round);
        key->rounds[round] = schedule.round_keys[0];
    }
}

/* out[i] = E(key, in[i]). */
LS_INLINE void encrypt_fixed(vector *out, const expanded_key *key, const vector *in, int count) {
    LS_UNROLLED
    for (int round = 0; round <= AES_ROUNDS; round++) {
        LS_UNROLLED
        for (int i = 0; i < count; i++)
            out[i] = cipher_round(round ? out[i] : in[i], key->rounds[round], round);
    }
}

/* a[i] = E(keys[i], a[i]), and the same for b unless it is NULL. */
LS_INLINE void encrypt_keyed(vector *a, vector *b, const vector *keys, int count) {
    key_schedule schedule;
    begin_schedule(&schedule, keys, count);
    LS_UNROLLED
    for (int round = 0; round <= AES_ROUNDS; round++) {
        if (round)
            advance_schedule(&schedule, round);
        LS_UNROLLED
        for (int i = 0; i < count; i++) {
            a[i] = cipher_round(a[i], schedule.round_keys[i], round);
            if (b)
                b[i] = cipher_round(b[i], schedule.round_keys[i], round);
        }
    }
}

/* `strings` are the inputs for the next seeds, and end in a zero byte. */
LS_INLINE void generate_keyed(vector *out, vector *seeds, const vector *strings, int count) {
    vector next[OWN_KEY_VECTORS], output[OWN_KEY_VECTORS];
    LS_UNROLLED
    for (int i = 0; i < count; i++) {
        next[i] = strings[i];
        output[i] = strings[i] | number_block(1);
    }
    encrypt_keyed(next, output, seeds, count);
    LS_UNROLLED
    for (int i = 0; i < count; i++) {
        seeds[i] = next[i];
        out[i] = output[i];
    }
}

/* 1 + a + b, as big-endian numbers. */
LS_INLINE vector add_with_one(vector a, vector b) {
    a = reverse_bytes(a);
    b = reverse_bytes(b);
    vector sum = a + b + HALVES(1, 0);
    vector carries = ((a & b) | ((a | b) & ~sum)) >> 63;
    return reverse_bytes(sum + SHUFFLE(carries, HALVES(UINT64_MAX, 0x0706050403020100)));
}

LS_INLINE void generate_additive(vector *out, vector *seeds, const expanded_key *chain_key,
                                 int count) {
    vector encrypted[FIXED_KEY_VECTORS];
    encrypt_fixed(encrypted, chain_key, seeds, count);
    LS_UNROLLED
    for (int i = 0; i < count; i++) {
        out[i] = encrypted[i] ^ seeds[i];
        seeds[i] = add_with_one(seeds[i], out[i]);
    }
}

/* out[i] = mmo(keys[i], in[i]). `out` may be either input. */
LS_INLINE void mmo_keyed(vector *out, const vector *keys, const vector *in, int count) {
    vector encrypted[OWN_KEY_VECTORS];
    LS_UNROLLED
    for (int i = 0; i < count; i++)
        encrypted[i] = in[i];
    encrypt_keyed(encrypted, NULL, keys, count);
    LS_UNROLLED
    for (int i = 0; i < count; i++)
        out[i] = encrypted[i] ^ in[i];
}

LS_INLINE vector double_block(vector x) {
    vector top_bits = (vector)((signed_byte_vector)x < 0);
    vector carries = SHUFFLE(top_bits, BYTES(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0));
    return add_bytes(x, x) ^ (carries & BYTES(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0x87));
}

LS_INLINE void compress_mjh(vector *left, vector *right, const vector *blocks, int count) {
    vector a[OWN_KEY_VECTORS], b[OWN_KEY_VECTORS];
    LS_UNROLLED
    for (int i = 0; i < count; i++) {
        a[i] = left[i] ^ blocks[i];
        b[i] = a[i] ^ number_block(1);
    }
    encrypt_keyed(a, b, right, count);
    LS_UNROLLED
    for (int i = 0; i < count; i++) {
        vector x = left[i] ^ blocks[i];
        right[i] = double_block(b[i] ^ x ^ number_block(1)) ^ left[i];
        left[i] = a[i] ^ x;
    }
}

#endif
