/* The parts that make up a back end. native.mk compiles a part's source once for each instruction
 * set, and LS_PART gives each copy its name. */
#ifndef LS_PARTS_H
#define LS_PARTS_H

#include "aes.h"
#include "backend.h"
#include "sha256.h"

#define LS_JOIN_(name, suffix) name##_##suffix
#define LS_JOIN(name, suffix) LS_JOIN_(name, suffix)
#define LS_PART(name) LS_JOIN(name, LS_TARGET)

/* Arrays of vectors stay in registers only if every loop over them is unrolled. */
#define LS_INLINE static inline __attribute__((always_inline))
#define LS_UNROLLED _Pragma("GCC unroll 64")

#define LS_AES_KERNELS(X)                                                                          \
    X(encrypt)                                                                                     \
    X(skip) X(generate) X(generate_additive) X(chains) X(keyed_chains) X(mjh) X(mdc2) X(mmo)

typedef struct {
#define LS_FIELD(kernel) __typeof__(ls_aes_##kernel) *kernel;
    LS_AES_KERNELS(LS_FIELD)
#undef LS_FIELD
} ls_aes_kernels;

typedef struct {
    const ls_aes_kernels *aes;
    __typeof__(ls_sha256_compress) *sha256_compress;
    __typeof__(ls_sha256_chains) *sha256_chains;
    const ls_tree_kernels *aes_tree, *sha256_tree;
} ls_parts;

/* Those of the back end in use. */
const ls_parts *ls_backend_parts(void);

extern const ls_parts ls_portable_parts;

#endif
