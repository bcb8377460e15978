#include "verify.h"

static bool read_type(ls_tree *tree, const uint8_t *type) {
    return ls_tree_family(tree)->read_type(tree, type) && ls_tree_shape(tree);
}

static void read_id_and_root(ls_tree *tree, uint8_t *root, const uint8_t *in) {
    memcpy(tree->id, in, ls_tree_family(tree)->id_bytes);
    memcpy(root, in + ls_tree_family(tree)->id_bytes, tree->node_bytes);
}

uint8_t ls_read_public_key(ls_tree *top, uint8_t *root, const uint8_t *key, size_t length) {
    for (const ls_scheme *const LS_ROM *entry = ls_schemes; *entry; entry++) {
        const ls_scheme *scheme = top->scheme = *entry;
        for (uint8_t layers = 1; layers <= ls_family(scheme)->max_layers; layers++) {
            uint8_t prefix[LS_MAX_PREFIX];
            size_t start =
                (size_t)(ls_family(scheme)->write_prefix(prefix, scheme, layers) - prefix);
            if (length >= start + ls_family(scheme)->type_bytes &&
                memcmp(key, prefix, start) == 0 && read_type(top, key + start) &&
                length == start + ls_tree_key_bytes(top)) {
                read_id_and_root(top, root, key + start + ls_family(scheme)->type_bytes);
                return layers;
            }
        }
    }
    return 0;
}

/* Asking the scheme first lets a build without layers drop their code. */
LS_INLINE bool has_layers(const ls_verifier *v) {
    return ls_tree_family(&v->tree)->max_layers > 1;
}

LS_INLINE void expect(ls_verifier *v, ls_field field, unsigned length) {
    v->field = (uint8_t)field;
    v->wanted = (uint16_t)length;
}

static void expect_head(ls_verifier *v) {
    expect(v, LS_FIELD_HEAD, ls_tree_head_bytes(&v->tree) + ls_tree_randomiser_bytes(&v->tree));
}

static void expect_chunk(ls_verifier *v) {
    v->chunk = ls_ots_chunk_within(&v->ots, LS_FINISH_CHAINS, sizeof v->buffer);
    if (v->chunk)
        expect(v, LS_FIELD_CHAINS, (unsigned)(v->chunk * v->tree.value_bytes));
    else
        expect(v, LS_FIELD_JOINT, ls_tree_joint_bytes(&v->tree));
}

bool ls_verify_begin(ls_verifier *v, const uint8_t *public_key, size_t length) {
    v->field = LS_FIELD_INVALID;
    v->offset = v->filled = 0;
    v->layers_left = ls_read_public_key(&v->tree, v->root, public_key, length);
    if (v->layers_left == 0)
        return false;
    v->layers_left--;
    if (ls_tree_family(&v->tree)->rfc8554_framing)
        expect(v, LS_FIELD_COUNT, 4);
    else
        expect_head(v);
    return true;
}

static void start_chains(ls_verifier *v) {
    ls_ots_rewind(&v->ots);
    ls_ots_begin_leaf(&v->ots, &v->hash);
    if (has_layers(v))
        v->offset = v->chains_offset;
    expect_chunk(v);
}

static bool take_head(ls_verifier *v) {
    const ls_tree *tree = &v->tree;
    uint8_t expected[LS_MAX_HEAD], head_bytes = ls_tree_head_bytes(tree);
    uint32_t leaf = ls_get(v->buffer, tree->index_bytes);
    ls_tree_write_head(expected, tree, leaf);
    if (leaf >> tree->height || memcmp(expected, v->buffer, head_bytes) != 0)
        return false;
    v->ots.chains.tree = tree;
    v->ots.chains.leaf = leaf;
    ls_tree_begin_message(&v->hash, tree, leaf, v->buffer + head_bytes);
    if (has_layers(v))
        v->chains_offset = v->offset;
    if (has_layers(v) && v->layers_left) {
        v->offset +=
            (uint32_t)(ls_tree_bytes_before_path(tree) + ls_tree_path_bytes(tree)) - v->wanted;
        expect(v, LS_FIELD_LOWER_TYPE, ls_tree_family(tree)->type_bytes);
    } else {
        expect(v, LS_FIELD_MESSAGE, 0);
    }
    return true;
}

static bool take_lower_type(ls_verifier *v) {
    v->lower.scheme = v->tree.scheme;
    if (!read_type(&v->lower, v->buffer))
        return false;
    v->field = LS_FIELD_LOWER_KEY;
    v->filled = v->wanted;
    v->wanted = ls_tree_key_bytes(&v->lower);
    return true;
}

static void take_lower_key(ls_verifier *v) {
    read_id_and_root(&v->lower, v->lower_root, v->buffer + ls_tree_family(&v->tree)->type_bytes);
    ls_hash_update(&v->hash, v->buffer, v->wanted);
    ls_hash_end(&v->hash, v->ots.digest, v->tree.digest_bytes);
    start_chains(v);
}

static bool take_joint(ls_verifier *v) {
    uint8_t expected[LS_MAX_HEAD];
    ls_tree_write_joint(expected, &v->tree);
    if (ls_tree_joint_bytes(&v->tree) && memcmp(expected, v->buffer, v->wanted) != 0)
        return false;
    ls_ots_end_leaf(&v->ots, &v->hash, v->node);
    v->number = ls_tree_leaf_number(&v->tree, v->ots.chains.leaf);
    v->levels = v->tree.height;
    v->repeats = false;
    expect(v, LS_FIELD_PATH, v->tree.node_bytes);
    return true;
}

static bool take_root(ls_verifier *v) {
    if (memcmp(v->hash.state, v->root, v->tree.node_bytes) != 0)
        return false;
    if (!has_layers(v) || v->layers_left == 0) {
        v->field = LS_FIELD_VALID;
        return true;
    }
    v->layers_left--;
    v->tree = v->lower;
    memcpy(v->root, v->lower_root, sizeof v->root);
    v->offset += ls_tree_key_bytes(&v->tree);
    expect_head(v);
    return true;
}

/* Takes at least one of the whole siblings in `data`, and returns their bytes. Either way of
 * climbing leaves the new node in the hash's state. */
static uint16_t take_siblings(ls_verifier *v, const uint8_t *data, size_t length) {
    const uint8_t n = v->tree.node_bytes, sides = (uint8_t)v->number;
    uint8_t count = 1;
    v->number /= 2;
    v->levels--;
    if (ls_tree_family(&v->tree)->plain && v->repeats) {
        for (; count < 8 && v->levels && (length -= n) >= n; count++, v->levels--)
            v->number /= 2;
        ls_hash_repeat(&v->hash, data, count, n, sides);
    } else {
        ls_tree_hash_children(&v->hash, &v->tree, v->number, sides & 1 ? data : v->node,
                              sides & 1 ? v->node : data);
        ls_hash_end(&v->hash, v->node, n);
        v->repeats = ls_hash_can_repeat(&v->hash, n);
    }
    return count * n;
}

static bool take_field(ls_verifier *v) {
    if (v->field == LS_FIELD_CHAINS) {
        ls_ots_finish(&v->ots, &v->hash, v->buffer, v->chunk);
        expect_chunk(v);
        return true;
    }
    if (v->field == LS_FIELD_PATH)
        return v->levels || take_root(v);
    if (ls_tree_family(&v->tree)->rfc8554_framing && v->field == LS_FIELD_COUNT) {
        expect_head(v);
        return ls_get(v->buffer, 4) == v->layers_left;
    }
    if (has_layers(v) && v->field == LS_FIELD_LOWER_TYPE)
        return take_lower_type(v);
    if (has_layers(v) && v->field == LS_FIELD_LOWER_KEY) {
        take_lower_key(v);
        return true;
    }
    return v->field == LS_FIELD_HEAD ? take_head(v) : take_joint(v);
}

/* Returns how many bytes it took. v->filled is 0 if they completed a field. */
LS_INLINE size_t take_bytes(ls_verifier *v, const uint8_t *data, size_t length) {
    const uint16_t filled = v->filled, missing = v->wanted - filled;
    if (length < missing) {
        v->filled += (uint16_t)length;
        memcpy(v->buffer + filled, data, length);
        return length;
    }
    if (v->field == LS_FIELD_PATH && filled == 0)
        return take_siblings(v, data, length);
    v->filled = 0;
    memcpy(v->buffer + filled, data, missing);
    if (v->field == LS_FIELD_PATH)
        take_siblings(v, v->buffer, v->wanted);
    return missing;
}

void ls_verify_signature(ls_verifier *v, const uint8_t *data, size_t length) {
    while (length && ls_verify_wants_signature(v)) {
        size_t taken = take_bytes(v, data, length);
        uint32_t following = v->offset += (uint32_t)taken;
        if (v->filled)
            return;
        data += taken;
        length -= taken;
        if (!take_field(v))
            v->field = LS_FIELD_INVALID;
        if (has_layers(v) && v->offset != following)
            return;
    }
}

void ls_verify_message(ls_verifier *v, const uint8_t *data, size_t length) {
    if (ls_verify_wants_message(v))
        ls_hash_update(&v->hash, data, length);
}

void ls_verify_message_end(ls_verifier *v, const uint8_t *digest) {
    if (!ls_verify_wants_message(v))
        return;
    if (digest)
        memcpy(v->ots.digest, digest, v->tree.digest_bytes);
    else
        ls_hash_end(&v->hash, v->ots.digest, v->tree.digest_bytes);
    start_chains(v);
}
