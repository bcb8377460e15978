/* Reads a fuzzer's input from the front. Past its end, it gives zeros. */
#ifndef INPUT_H
#define INPUT_H

#include "base.h"

typedef struct {
    const uint8_t *next, *end;
} input;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length);

static inline size_t input_left(const input *in) {
    return (size_t)(in->end - in->next);
}

static inline uint8_t input_byte(input *in) {
    return input_left(in) ? *in->next++ : 0;
}

static inline void input_bytes(input *in, uint8_t *out, size_t length) {
    while (length--)
        *out++ = input_byte(in);
}

static inline uint16_t input_pair(input *in) {
    uint8_t bytes[2];
    input_bytes(in, bytes, sizeof bytes);
    return (uint16_t)ls_get(bytes, sizeof bytes);
}

/* Changes a few bytes of something valid, which reaches further than bytes from nothing. */
static inline void input_edit(input *in, uint8_t *bytes, size_t length) {
    for (uint8_t edits = input_byte(in) % 16; edits && length; edits--) {
        size_t at = input_pair(in) % length;
        bytes[at] ^= input_byte(in);
    }
}

#endif
