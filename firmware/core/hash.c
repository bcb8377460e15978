#include "hash.h"

#include "aes.h"
#include "sha256.h"

#define LENGTH_BYTES 8

const ls_hash_kind ls_mjh = {ls_aes_mjh, LS_AES_BLOCK, true, "leafsign/mjh-L/1leafsign/mjh-R/1"};
const ls_hash_kind ls_mdc2 = {ls_aes_mdc2, LS_AES_BLOCK, true, "RRRRRRRRRRRRRRRR%%%%%%%%%%%%%%%%"};
const ls_hash_kind ls_mmo = {ls_aes_mmo, LS_AES_BLOCK, false, LS_AES_CHAIN_KEY};
const ls_hash_kind ls_sha256 = {ls_sha256_compress, LS_SHA256_BLOCK, true, LS_SHA256_INITIAL};

LS_INLINE void compress(ls_hash *hash, const uint8_t *blocks, size_t length) {
    const ls_hash_kind *kind = hash->kind;
    length /= LS_AES_BLOCK;
    if (kind->block_bytes != LS_AES_BLOCK)
        length /= LS_SHA256_BLOCK / LS_AES_BLOCK;
    kind->compress(hash->state, blocks, length);
}

static void take_blocks(ls_hash *hash, const uint8_t *blocks, size_t length) {
    hash->length_high += (uint32_t)((uint64_t)length >> 32);
    if ((hash->length_low += (uint32_t)length) < (uint32_t)length)
        hash->length_high++;
    compress(hash, blocks, length);
}

static void compress_buffer(ls_hash *hash, uint8_t length) {
    compress(hash, hash->buffer, length);
}

void ls_hash_begin(ls_hash *hash, const ls_hash_kind *kind) {
    hash->kind = kind;
    hash->buffered = 0;
    hash->length_low = hash->length_high = 0;
    memcpy(hash->state, kind->initial, sizeof hash->state);
}

static void update_past_buffer(ls_hash *hash, const uint8_t *data, size_t length) {
    if (hash->buffered) {
        uint8_t room = LS_HASH_BUFFER - hash->buffered;
        memcpy(hash->buffer + hash->buffered, data, room);
        take_blocks(hash, hash->buffer, LS_HASH_BUFFER);
        data += room;
        length -= room;
    }
    hash->buffered = length % LS_HASH_BUFFER;
    if (length -= hash->buffered)
        take_blocks(hash, data, length);
    memcpy(hash->buffer, data + length, hash->buffered);
}

/* Short inputs gather, since each call of a kernel has a fixed cost. */
void ls_hash_update(ls_hash *hash, const uint8_t *data, size_t length) {
    uint8_t used = hash->buffered;
    if (length >= (uint8_t)(LS_HASH_BUFFER - used)) {
        update_past_buffer(hash, data, length);
    } else if (length) {
        hash->buffered = (uint8_t)(used + length);
        memcpy(hash->buffer + used, data, length);
    }
}

static void pad(ls_hash *hash) {
    const uint8_t tail = hash->buffered;
    uint8_t used = tail + 1;
    hash->buffer[tail] = 0x80;
    if (used > LS_HASH_BUFFER - LENGTH_BYTES) {
        memset(hash->buffer + used, 0, (uint8_t)(LS_HASH_BUFFER - used));
        compress_buffer(hash, LS_HASH_BUFFER);
        used = 0;
    }
    hash->buffered = (uint8_t)(((used + LENGTH_BYTES - 1) | (hash->kind->block_bytes - 1)) + 1);
    memset(hash->buffer + used, 0, (uint8_t)(hash->buffered - used));

    /* The length in bits, a byte at a time and only as far as it goes. */
    uint8_t *out = hash->buffer + hash->buffered;
    uint32_t low = hash->length_low | tail, high = hash->length_high;
    uint8_t carry = 0;
    do {
        uint16_t bits = (uint16_t)((uint8_t)low * 8u);
        *--out = (uint8_t)bits | carry;
        carry = (uint8_t)(bits >> 8);
        low = low >> 8 | high << 24;
        high >>= 8;
    } while (carry || low || high);
}

void ls_hash_end(ls_hash *hash, uint8_t *out, uint8_t length) {
    if (hash->kind->padded)
        pad(hash);
    if (hash->buffered)
        compress_buffer(hash, hash->buffered);
    memcpy(out, hash->state, length);
}

void ls_hash_repeat(ls_hash *hash, const uint8_t *other, uint8_t length, bool other_first) {
    uint8_t *first = hash->buffer, *second = first + length;
    memcpy(other_first ? first : second, other, length);
    memcpy(other_first ? second : first, hash->state, length);
    memcpy(hash->state, hash->kind->initial, sizeof hash->state);
    compress_buffer(hash, hash->buffered);
}
