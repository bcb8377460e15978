/* Portable SHA-256 (FIPS 180-4). */
#include "sha256.h"

static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotate(uint32_t x, uint8_t bits) {
    return x >> bits | x << (32 - bits);
}

static uint32_t next_word(uint32_t *schedule, uint8_t round) {
    uint32_t early = schedule[(round + 1) % 16], late = schedule[(round + 14) % 16];
    schedule[round % 16] += (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) +
                            (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10) +
                            schedule[(round + 9) % 16];
    return schedule[round % 16];
}

static void compress_block(uint8_t *state, const uint8_t *block) {
    uint32_t schedule[16], v[8];
    for (uint8_t i = 0; i < 16; i++)
        schedule[i] = ls_get(block + 4 * i, 4);
    for (uint8_t i = 0; i < 8; i++)
        v[i] = ls_get(state + 4 * i, 4);
    for (uint8_t round = 0; round < 64; round++) {
        uint32_t a = v[0], e = v[4];
        uint32_t t1 = v[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                      ((e & v[5]) ^ (~e & v[6])) + round_constants[round] +
                      (round < 16 ? schedule[round] : next_word(schedule, round));
        uint32_t t2 =
            (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & v[1]) | ((a | v[1]) & v[2]));
        for (uint8_t i = 7; i; i--)
            v[i] = v[i - 1];
        v[4] += t1;
        v[0] = t1 + t2;
    }
    for (uint8_t i = 0; i < 8; i++)
        ls_put(state + 4 * i, ls_get(state + 4 * i, 4) + v[i], 4);
}

void LS_KERNEL(ls_sha256_compress)(uint8_t *state, const uint8_t *blocks, size_t count) {
    for (; count--; blocks += LS_SHA256_BLOCK)
        compress_block(state, blocks);
}

void LS_KERNEL(ls_sha256_chains)(uint8_t *values, const uint8_t *steps, uint8_t count,
                                 const uint8_t *from, const ls_sha256_step *shape,
                                 uint16_t first_chain) {
    uint8_t block[LS_SHA256_BLOCK] = {0}, state[32];
    uint8_t n = shape->value_bytes;
    uint8_t *chain = ls_append(block, shape->head, shape->head_bytes);
    uint8_t *step = chain + 2, *value = step + 1;
    value[n] = 0x80;
    ls_put(block + LS_SHA256_BLOCK - 2, 8u * (uint16_t)(value + n - block), 2);
    for (; count--; values += n) {
        ls_put(chain, first_chain++, 2);
        *step = *from++;
        for (uint8_t left = *steps++; left; left--, ++*step) {
            memcpy(value, values, n);
            memcpy(state, LS_SHA256_INITIAL, sizeof state);
            compress_block(state, block);
            memcpy(values, state, n);
        }
    }
}
