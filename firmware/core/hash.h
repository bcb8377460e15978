/* Streaming and padding for every hash function. They differ only in what ls_hash_kind holds. */
#ifndef LS_HASH_H
#define LS_HASH_H

#include "base.h"

#define LS_HASH_BUFFER 64

typedef struct {
    void (*compress)(uint8_t *state, const uint8_t *blocks, size_t count);
    uint8_t block_bytes; /* that of AES or of SHA-256 */
    bool padded;         /* if not, the input must be whole blocks */
    uint8_t initial[32];
} ls_hash_kind;

extern const ls_hash_kind ls_mjh, ls_mdc2, ls_mmo, ls_sha256;

typedef struct {
    const ls_hash_kind *kind;
    uint8_t buffered;
    uint32_t length_low,
        length_high; /* bytes before the buffer; 64-bit arithmetic is slow on AVR */
    uint8_t state[32];
    uint8_t buffer[LS_HASH_BUFFER];
} ls_hash;

void ls_hash_begin(ls_hash *hash, const ls_hash_kind *kind);
void ls_hash_update(ls_hash *hash, const uint8_t *data, size_t length);

/* Writes the first `length` bytes of the result. */
void ls_hash_end(ls_hash *hash, uint8_t *out, uint8_t length);

/* After ls_hash_end of two values of `length` bytes and nothing else: whether they and their
 * padding are still in the buffer. */
LS_INLINE bool ls_hash_can_repeat(const ls_hash *hash, uint8_t length) {
    return hash->buffered >= 2 * length;
}

/* If so, this is a quick way to hash the result and `other` likewise. The new result is the start
 * of hash->state. */
void ls_hash_repeat(ls_hash *hash, const uint8_t *other, uint8_t length, bool other_first);

#endif
