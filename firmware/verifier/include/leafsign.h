/* Verifies leafsign's hash-based signatures, with no heap, no I/O and no global state.
 * docs/verifier.md is the guide. SPDX-License-Identifier: MIT */
#ifndef LEAFSIGN_H
#define LEAFSIGN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Compare with LEAFSIGN_VALID: no other value means that the message may be trusted. */
typedef enum {
    LEAFSIGN_VALID = 1,
    LEAFSIGN_INVALID,
    LEAFSIGN_BAD_KEY,        /* not a public key, or of a scheme that this build lacks */
    LEAFSIGN_NEED_SIGNATURE, /* the signature's bytes from leafsign_offset on */
    LEAFSIGN_NEED_MESSAGE    /* the whole message, in order, and then its end */
} leafsign_status;

#define LEAFSIGN_VERIFIER_BYTES (sizeof(void *) > 4 ? 960 : 672)

/* One verification. It holds no secret and needs no clean-up. It points into itself, so it must
 * not be copied or moved while in use. */
typedef union {
    unsigned char opaque[LEAFSIGN_VERIFIER_BYTES];
    void *aligned_for_pointers;
    uint32_t aligned_for_words;
} leafsign_verifier;

/* For a signature and a message that are both in memory. Returns LEAFSIGN_VALID, LEAFSIGN_INVALID
 * or LEAFSIGN_BAD_KEY. Keys and signatures are the raw bytes of their files. */
leafsign_status leafsign_verify(leafsign_verifier *verifier, const void *key, size_t key_length,
                                const void *signature, size_t signature_length, const void *message,
                                size_t message_length);

/* For pieces of any size: begin, and then give whatever the last status asks for. No call keeps a
 * pointer to its input, which must not change during the call. */
leafsign_status leafsign_begin(leafsign_verifier *verifier, const void *key, size_t key_length,
                               uint32_t signature_length);

/* The next byte that is needed, which lies inside the signature. It only moves forward, unless the
 * key has layers. */
uint32_t leafsign_offset(const leafsign_verifier *verifier);

/* Offers the piece of the signature that starts at `offset`. The verifier takes what it needs now
 * and ignores the rest, so offer the piece again if the message was asked for midway. */
leafsign_status leafsign_signature(leafsign_verifier *verifier, uint32_t offset, const void *piece,
                                   size_t length);

/* Unless the last status was LEAFSIGN_NEED_MESSAGE, these two make the signature invalid. */
leafsign_status leafsign_message(leafsign_verifier *verifier, const void *piece, size_t length);
leafsign_status leafsign_message_end(leafsign_verifier *verifier);

#ifdef __cplusplus
}
#endif

#endif
