/* The key under test, of which the host knows every seed and node. */
#ifndef KNOWN_KEY_H
#define KNOWN_KEY_H

#include "signer.h"

enum {
    MJH256 = 1,
    MJH160,
    MMO128,
    AMSA,
    AMSA_AES,
    LMS = 16
};

enum {
    STORED = 1,
    BDS,
    BALANCED,
    FRACTAL,
    CACHE,
    GATEWAY
};

/* In the order of a key's parameter bytes. */
typedef struct {
    uint8_t scheme, randomised, traversal, k, layers;
    struct {
        uint8_t height, w, n;
    } trees[2];
} key_shape;

typedef struct {
    key_shape shape;
    ls_signer signer; /* only to ask which nodes go where */
    uint32_t leaves;
    uint32_t seed_count;
    ls_seed *seeds; /* the generator's, by position */
    uint8_t *nodes[2];
    uint8_t passphrase_key[16];
} known_key;

extern known_key known;

const char *shape_name(const key_shape *shape);

void known_key_generate(const key_shape *shape);

/* Keeps the trees, which `shape` must not change. */
void known_key_change_traversal(const key_shape *shape);

const uint8_t *known_node(uint8_t layer, ls_node node);
const uint8_t *known_root(void);

/* Returns the end of the path. */
uint8_t *known_path(uint8_t *out, uint8_t layer, ls_index leaf);

static inline ls_layer *known_bottom(void) {
    return ls_signer_bottom(&known.signer);
}

#endif
