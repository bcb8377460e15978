/* The core's portable kernels, under the names that native.mk gives them. */
#include "parts.h"

#define DECLARE(kernel) __typeof__(ls_aes_##kernel) ls_aes_##kernel##_portable;
LS_AES_KERNELS(DECLARE)
__typeof__(ls_sha256_compress) ls_sha256_compress_portable;
__typeof__(ls_sha256_chains) ls_sha256_chains_portable;

#define ENTRY(kernel) .kernel = ls_aes_##kernel##_portable,
static const ls_aes_kernels aes = {LS_AES_KERNELS(ENTRY)};

const ls_parts ls_portable_parts = {
    .aes = &aes,
    .sha256_compress = ls_sha256_compress_portable,
    .sha256_chains = ls_sha256_chains_portable,
};
