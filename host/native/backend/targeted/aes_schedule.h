/* The AES-128 key schedule, for four vectors of keys at once. Most blocks of the AES schemes have a
 * key of their own, so this costs as much as the cipher.
 *
 * With the keys transposed, one AES_LAST_ROUND does SubWord for all four. If t[r] is the last word
 * of round key r, then
 *
 *     t[r] = SubWord(RotWord(t[r - 1])) ^ Rcon[r] ^ t[r - 4],
 *
 * and every other word is the XOR of the word after it in round keys r and r - 1. The instruction
 * does a ShiftRows that is not wanted, and no RotWord. Rather than put that right between rounds,
 * we let t[r] drift by one ShiftRows and one inverse RotWord a round. The drift repeats after four
 * rounds, so t[r - 4] is in step, and a round waits for nothing but that one instruction. */
#ifndef LS_AES_SCHEDULE_H
#define LS_AES_SCHEDULE_H

#include "vector.h"

#define AES_ROUNDS 10
#define SCHEDULE_VECTORS 4

typedef struct {
    vector round_keys[SCHEDULE_VECTORS];
    vector words[4];   /* round_keys, transposed */
    vector drifted[4]; /* the latest four of t, each at its round modulo 4 */
} key_schedule;

/* Shuffle indices. Byte i of a block is in column i / 4 and row i % 4. */
#define BYTE_AT(column, row) (uint8_t)(((column)&3) * 4 + ((row)&3))
#define DRIFT(i, round) BYTE_AT((i) / 4 + (round) * (i), (i) - (round))
#define UNDRIFT(i, round) BYTE_AT((i) / 4 - (round) * ((i) + (round)), (i) + (round))
#define INDICES(f, r)                                                                              \
    BYTES(f(0, r), f(1, r), f(2, r), f(3, r), f(4, r), f(5, r), f(6, r), f(7, r), f(8, r),         \
          f(9, r), f(10, r), f(11, r), f(12, r), f(13, r), f(14, r), f(15, r))

/* For round 0. `count` is at most SCHEDULE_VECTORS, and the compiler drops the unused work. */
LS_INLINE void begin_schedule(key_schedule *schedule, const vector *keys, int count) {
    LS_UNROLLED
    for (int i = 0; i < SCHEDULE_VECTORS; i++)
        schedule->round_keys[i] = keys[i % count];
    transpose_words(schedule->words, schedule->round_keys);
    const vector *w = schedule->words;
    /* Running the schedule backwards gives t[-3] to t[-1]. */
    schedule->drifted[1] = SHUFFLE(w[0] ^ w[1] ^ w[2] ^ w[3], INDICES(DRIFT, 1u));
    schedule->drifted[2] = SHUFFLE(w[1] ^ w[3], INDICES(DRIFT, 2u));
    schedule->drifted[3] = SHUFFLE(w[2] ^ w[3], INDICES(DRIFT, 3u));
    schedule->drifted[0] = w[3];
}

/* From round - 1 to `round`, which must be a constant. */
LS_INLINE void advance_schedule(key_schedule *schedule, unsigned round) {
    const unsigned drift = round % 4;
    const uint32_t rcon = (round <= 8 ? 1u << (round - 1) : 0x1Bu << (round - 9)) << 8 * drift;
    vector *t = schedule->drifted;
    t[drift] = AES_LAST_ROUND(t[(round - 1) % 4], t[drift] ^ WORDS(rcon, rcon, rcon, rcon));
    vector word = drift ? SHUFFLE(t[drift], INDICES(UNDRIFT, drift)) : t[drift];
    LS_UNROLLED
    for (int i = 3; i >= 0; i--) {
        vector earlier = schedule->words[i];
        schedule->words[i] = word;
        word ^= earlier;
    }
    transpose_words(schedule->round_keys, schedule->words);
}

#endif
