#include "verify.h"

static bool read_type(ls_tree *tree, const uint8_t *type) {
    return tree->scheme->read_type(tree, type) && ls_tree_shape(tree);
}

static void read_id_and_root(ls_tree *tree, uint8_t *root, const uint8_t *in) {
    memcpy(tree->id, in, tree->scheme->id_bytes);
    memcpy(root, in + tree->scheme->id_bytes, tree->node_bytes);
}

uint8_t ls_read_public_key(ls_tree *top, uint8_t *root, const uint8_t *key, size_t length) {
    for (const ls_scheme *const *entry = ls_schemes; *entry; entry++) {
        const ls_scheme *scheme = top->scheme = *entry;
        for (uint8_t layers = 1; layers <= scheme->max_layers; layers++) {
            uint8_t prefix[LS_MAX_PREFIX];
            size_t start = (size_t)(scheme->write_prefix(prefix, scheme, layers) - prefix);
            if (length >= start + scheme->type_bytes && memcmp(key, prefix, start) == 0 &&
                read_type(top, key + start) && length == start + ls_tree_key_bytes(top)) {
                read_id_and_root(top, root, key + start + scheme->type_bytes);
                return layers;
            }
        }
    }
    return 0;
}

static void expect(ls_verifier *v, ls_field field, unsigned length) {
    v->field = (uint8_t)field;
    v->wanted = (uint16_t)length;
    v->filled = 0;
}

static void expect_head(ls_verifier *v) {
    expect(v, LS_FIELD_HEAD, ls_tree_head_bytes(&v->tree) + ls_tree_randomiser_bytes(&v->tree));
}

static void expect_chunk(ls_verifier *v) {
    uint8_t count = ls_ots_chunk(&v->ots);
    if (count)
        expect(v, LS_FIELD_CHAINS, (unsigned)(count * v->tree.value_bytes));
    else
        expect(v, LS_FIELD_JOINT, ls_tree_joint_bytes(&v->tree));
}

bool ls_verify_begin(ls_verifier *v, const uint8_t *public_key, size_t length) {
    v->field = LS_FIELD_INVALID;
    v->offset = 0;
    v->layers_left = ls_read_public_key(&v->tree, v->root, public_key, length);
    if (v->layers_left == 0)
        return false;
    v->layers_left--;
    if (v->tree.scheme->rfc8554_framing)
        expect(v, LS_FIELD_COUNT, 4);
    else
        expect_head(v);
    return true;
}

static void start_chains(ls_verifier *v) {
    ls_ots_rewind(&v->ots);
    ls_ots_begin_leaf(&v->ots, &v->hash);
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
    v->chains_offset = v->offset;
    if (v->layers_left) {
        v->offset +=
            (uint32_t)(ls_tree_bytes_before_path(tree) + ls_tree_path_bytes(tree)) - v->wanted;
        expect(v, LS_FIELD_LOWER_TYPE, tree->scheme->type_bytes);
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
    v->wanted = ls_tree_key_bytes(&v->lower);
    return true;
}

static void take_lower_key(ls_verifier *v) {
    read_id_and_root(&v->lower, v->lower_root, v->buffer + v->tree.scheme->type_bytes);
    ls_hash_update(&v->hash, v->buffer, v->wanted);
    ls_hash_end(&v->hash, v->ots.digest, v->tree.digest_bytes);
    start_chains(v);
}

static bool take_joint(ls_verifier *v) {
    uint8_t expected[LS_MAX_HEAD];
    ls_tree_write_joint(expected, &v->tree);
    if (memcmp(expected, v->buffer, v->wanted) != 0)
        return false;
    ls_ots_end_leaf(&v->ots, &v->hash, v->node);
    v->number = ls_tree_leaf_number(&v->tree, v->ots.chains.leaf);
    expect(v, LS_FIELD_PATH, v->tree.node_bytes);
    return true;
}

static bool take_sibling(ls_verifier *v) {
    v->number = ls_tree_climb(v->node, &v->tree, v->number, v->buffer);
    v->filled = 0;
    if (v->number > 1)
        return true;
    if (memcmp(v->node, v->root, v->tree.node_bytes) != 0)
        return false;
    if (v->layers_left == 0) {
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

static bool take_field(ls_verifier *v) {
    switch (v->field) {
    case LS_FIELD_COUNT:
        expect_head(v);
        return ls_get(v->buffer, 4) == v->layers_left;
    case LS_FIELD_HEAD:
        return take_head(v);
    case LS_FIELD_LOWER_TYPE:
        return take_lower_type(v);
    case LS_FIELD_LOWER_KEY:
        take_lower_key(v);
        return true;
    case LS_FIELD_CHAINS:
        ls_ots_finish(&v->ots, &v->hash, v->buffer, ls_ots_chunk(&v->ots));
        expect_chunk(v);
        return true;
    case LS_FIELD_JOINT:
        return take_joint(v);
    default:
        return take_sibling(v);
    }
}

void ls_verify_signature(ls_verifier *v, const uint8_t *data, size_t length) {
    while (length && ls_verify_wants_signature(v)) {
        size_t taken = (size_t)(v->wanted - v->filled);
        if (taken > length)
            taken = length;
        memcpy(v->buffer + v->filled, data, taken);
        data += taken;
        length -= taken;
        v->filled += (uint16_t)taken;
        uint32_t following = v->offset += (uint32_t)taken;
        if (v->filled == v->wanted && !take_field(v))
            v->field = LS_FIELD_INVALID;
        if (v->offset != following)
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
