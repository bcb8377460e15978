#include "random.h"

static uint64_t state;

void random_seed(uint64_t seed) {
    state = seed;
}

/* SplitMix64. */
static uint32_t next(void) {
    uint64_t z = state += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return (uint32_t)(z >> 32);
}

uint32_t random_below(uint32_t bound) {
    return (uint32_t)((uint64_t)next() * bound >> 32);
}

void random_fill(uint8_t *out, size_t length) {
    while (length--)
        *out++ = (uint8_t)next();
}

bool one_in(uint32_t odds) {
    return odds && random_below(odds) == 0;
}
