#include "winternitz.h"

void ls_ots_rewind(ls_ots *ots) {
    const ls_tree *tree = ots->chains.tree;
    ots->chains.chain = 0;
    ots->digest_read = 0;
    ots->checksum = 0;
    /* Leading zeros make the digest a whole number of digits. */
    ots->bits = 0;
    ots->bit_count = (uint8_t)(tree->message_chains * tree->w - 8u * tree->digest_bytes);
}

/* A chunk never mixes message and checksum chains, whose lengths may differ. */
uint8_t ls_ots_chunk(const ls_ots *ots) {
    const ls_tree *tree = ots->chains.tree;
    uint16_t chain = ots->chains.chain;
    uint16_t left = (chain < tree->message_chains ? tree->message_chains : tree->chains) - chain;
    uint8_t count = left < LS_CHUNK_CHAINS ? (uint8_t)left : LS_CHUNK_CHAINS;
    while ((size_t)(count * tree->value_bytes) > LS_CHUNK_BYTES)
        count--;
    return count;
}

static bool at_checksum(const ls_ots *ots) {
    return ots->chains.chain >= ots->chains.tree->message_chains;
}

static uint8_t chain_end(const ls_ots *ots) {
    const ls_tree *tree = ots->chains.tree;
    return (uint8_t)((at_checksum(ots) ? tree->checksum_base : 1u << tree->w) - 1);
}

static void message_digits(ls_ots *ots, uint8_t *digits, uint8_t count) {
    const uint8_t w = ots->chains.tree->w;
    uint8_t bits = ots->bits, bit_count = ots->bit_count;
    uint16_t checksum = ots->checksum;
    checksum += (uint16_t)(count * (chain_end(ots) + ots->chains.tree->checksum_bias));
    do {
        uint8_t digit = 0, wanted = w;
        do {
            if (bit_count == 0) {
                bits = ots->digest[ots->digest_read++];
                bit_count = 8;
            }
            digit <<= 1;
            if (bits & 0x80)
                digit |= 1;
            bits <<= 1;
            bit_count--;
        } while (--wanted);
        checksum -= digit;
        *digits++ = digit;
    } while (--count);
    ots->bits = bits;
    ots->bit_count = bit_count;
    ots->checksum = checksum;
}

static void checksum_digits(const ls_ots *ots, uint8_t *digits, uint8_t count) {
    const ls_tree *tree = ots->chains.tree;
    uint16_t rest = ots->checksum;
    for (uint8_t i = (uint8_t)(tree->chains - ots->chains.chain); i--;) {
        if (i < count)
            digits[i] = (uint8_t)(rest % tree->checksum_base);
        rest /= tree->checksum_base;
    }
}

static void next_digits(ls_ots *ots, uint8_t *digits, uint8_t count) {
    if (at_checksum(ots))
        checksum_digits(ots, digits, count);
    else
        message_digits(ots, digits, count);
}

static void advance(ls_ots *ots, uint8_t *values, const uint8_t *from, const uint8_t *steps,
                    uint8_t count) {
    ots->chains.tree->scheme->advance(values, steps, count, from, &ots->chains);
    ots->chains.chain += count;
}

static void advance_secrets(ls_ots *ots, uint8_t *out, const uint8_t *steps, uint8_t count) {
    static const uint8_t start[LS_CHUNK_CHAINS];
    ots->chains.tree->scheme->secrets(out, &ots->chains, count);
    advance(ots, out, start, steps, count);
}

void ls_ots_sign(ls_ots *ots, uint8_t *out, uint8_t count) {
    uint8_t digits[LS_CHUNK_CHAINS];
    next_digits(ots, digits, count);
    advance_secrets(ots, out, digits, count);
}

void ls_ots_finish(ls_ots *ots, ls_hash *leaf_hash, uint8_t *values, uint8_t count) {
    uint8_t digits[LS_CHUNK_CHAINS] = {0}, steps[LS_CHUNK_CHAINS];
    uint8_t end = chain_end(ots);
    next_digits(ots, digits, count);
    for (uint8_t i = 0; i < count; i++)
        steps[i] = end - digits[i];
    advance(ots, values, digits, steps, count);
    ls_hash_update(leaf_hash, values, (size_t)(count * ots->chains.tree->value_bytes));
}

void ls_ots_begin_leaf(const ls_ots *ots, ls_hash *leaf_hash) {
    const ls_tree *tree = ots->chains.tree;
    tree->scheme->begin_hash(leaf_hash, tree, LS_HASH_LEAF, ots->chains.leaf);
}

void ls_ots_end_leaf(const ls_ots *ots, ls_hash *leaf_hash, uint8_t *leaf) {
    const ls_tree *tree = ots->chains.tree;
    ls_hash_end(leaf_hash, leaf, tree->node_bytes);
    if (tree->scheme->finish_leaf)
        tree->scheme->finish_leaf(leaf, tree, ots->chains.leaf);
}

void ls_ots_leaf(ls_ots *ots, uint8_t *leaf, const uint8_t *signature) {
    ls_hash hash;
    uint8_t values[LS_CHUNK_BYTES], steps[LS_CHUNK_CHAINS], count;
    ls_ots_rewind(ots);
    ls_ots_begin_leaf(ots, &hash);
    while ((count = ls_ots_chunk(ots)) != 0) {
        size_t length = (size_t)(count * ots->chains.tree->value_bytes);
        if (signature) {
            memcpy(values, signature, length);
            signature += length;
            ls_ots_finish(ots, &hash, values, count);
        } else {
            memset(steps, chain_end(ots), count);
            advance_secrets(ots, values, steps, count);
            ls_hash_update(&hash, values, length);
        }
    }
    ls_ots_end_leaf(ots, &hash, leaf);
}
