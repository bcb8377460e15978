#include "hash.h"

#include "aes.h"
#include "sha256.h"

#define LENGTH_BYTES 8

const ls_hash_kind ls_mjh = {ls_aes_mjh, 4, true, "leafsign/mjh-L/1leafsign/mjh-R/1"};
const ls_hash_kind ls_mdc2 = {ls_aes_mdc2, 4, true, "RRRRRRRRRRRRRRRR%%%%%%%%%%%%%%%%"};
const ls_hash_kind ls_mmo = {ls_aes_mmo, 4, false, LS_AES_CHAIN_KEY};
const ls_hash_kind ls_sha256 = {ls_sha256_compress, 6, true, LS_SHA256_INITIAL};

static void compress(ls_hash *hash, const uint8_t *blocks, size_t length) {
    hash->kind->compress(hash->state, blocks, length >> hash->kind->block_bits);
}

static uint8_t block_mask(const ls_hash *hash) {
    return (uint8_t)((1u << hash->kind->block_bits) - 1);
}

void ls_hash_begin(ls_hash *hash, const ls_hash_kind *kind) {
    hash->kind = kind;
    hash->buffered = 0;
    hash->length_low = hash->length_high = 0;
    memcpy(hash->state, kind->initial, sizeof hash->state);
}

void ls_hash_update(ls_hash *hash, const uint8_t *data, size_t length) {
    uint32_t before = hash->length_low;
    hash->length_low += (uint32_t)length;
    hash->length_high += (uint32_t)((uint64_t)length >> 32) + (hash->length_low < before);
    while (length) {
        size_t taken;
        if (hash->buffered == 0 && length >= LS_HASH_BUFFER) {
            taken = length & ~(size_t)block_mask(hash);
            compress(hash, data, taken);
        } else {
            /* Short inputs gather, since each call of a kernel has a fixed cost. */
            taken = (size_t)(LS_HASH_BUFFER - hash->buffered);
            if (taken > length)
                taken = length;
            memcpy(hash->buffer + hash->buffered, data, taken);
            hash->buffered = (uint8_t)((hash->buffered + taken) % LS_HASH_BUFFER);
            if (hash->buffered == 0)
                compress(hash, hash->buffer, LS_HASH_BUFFER);
        }
        data += taken;
        length -= taken;
    }
}

void ls_hash_end(ls_hash *hash, uint8_t *out, uint8_t length) {
    uint8_t end = hash->buffered;
    if (hash->kind->padded) {
        uint8_t mask = block_mask(hash);
        hash->buffer[end++] = 0x80;
        if (end > LS_HASH_BUFFER - LENGTH_BYTES) {
            memset(hash->buffer + end, 0, (size_t)(LS_HASH_BUFFER - end));
            compress(hash, hash->buffer, LS_HASH_BUFFER);
            end = 0;
        }
        uint8_t padded_end = (uint8_t)((end + LENGTH_BYTES + mask) & ~mask);
        memset(hash->buffer + end, 0, (size_t)(padded_end - end));
        end = padded_end;
        ls_put(hash->buffer + end - 4, hash->length_low << 3, 4);
        if (hash->length_high || hash->length_low >= UINT32_C(1) << 29)
            ls_put(hash->buffer + end - 8, hash->length_high << 3 | hash->length_low >> 29, 4);
    }
    if (end)
        compress(hash, hash->buffer, end);
    memcpy(out, hash->state, length);
}
