/* Chooses the fastest code that this processor runs. Every back end gives the same results. */
#ifndef LS_BACKEND_H
#define LS_BACKEND_H

#include "key.h"

/* The back end in use: the last of ls_backend_list, unless LEAFSIGN_BACKEND names another. */
const char *ls_backend_name(void);

/* The back ends that this processor runs, slowest first, with spaces between them. */
const char *ls_backend_list(void);

/* Uses this back end from now on. False, and no change, if it is not in the list. */
bool ls_backend_limit(const char *name);

/* Computes many nodes of one tree at once. */
typedef struct {
    /* Packs leaves `first` ... of chains->tree into `out`. A scheme with a generator takes its seed
     * at each leaf from `seeds`; any other takes the tree's from `chains`. */
    void (*leaves)(uint8_t *out, const ls_key *key, const ls_chains *chains, const ls_seed *seeds,
                   uint32_t first, size_t count);
    /* Replaces 2 * count packed nodes with their parents, numbered as in LS_HASH_NODE. */
    void (*parents)(uint8_t *nodes, const ls_tree *tree, uint32_t first, size_t count);
} ls_tree_kernels;

/* NULL if the back end in use has none for this scheme. */
const ls_tree_kernels *ls_backend_tree_kernels(const ls_scheme *scheme);

#endif
