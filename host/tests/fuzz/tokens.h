/* Tokens to start from: a blank one, and ones that have signed a little with various keys. */
#ifndef TOKENS_H
#define TOKENS_H

#include "host.h"

/* Puts one of them in the fake chip, which is then off. */
void tokens_load(uint8_t choice);

#endif
