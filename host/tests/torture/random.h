/* One seeded stream of chance, so that a run can be repeated. */
#ifndef RANDOM_H
#define RANDOM_H

#include "base.h"

void random_seed(uint64_t seed);
uint32_t random_below(uint32_t bound);
void random_fill(uint8_t *out, size_t length);

/* Never true for 0. */
bool one_in(uint32_t odds);

#endif
