/* Finds the known key's secrets in raw bytes, and counts how often AES meets each. */
#ifndef SECRETS_H
#define SECRETS_H

#include "base.h"

#define ANY_POSITION UINT32_MAX

typedef struct {
    uint32_t calm_uses;         /* B: the most in a life with one start-up */
    uint32_t uses_per_start_up; /* c: the most that each further start-up added */
} leakage;

/* The worst over all lives so far. */
extern leakage secrets_leakage;

/* Of all secrets together. */
extern uint64_t secrets_total_uses;

/* Begins a life of the known key. */
void secrets_learn(void);

/* Ends one. `calm_uses` is B for this shape of key, or 0 to measure it. Returns that B. */
uint32_t secrets_judge_uses(uint32_t calm_uses);

/* Counts like a start-up: the token has to load its state again. */
void secrets_allow_reload(void);

/* Whether a seed before this position of the generator is among the bytes. ANY_POSITION also finds
 * the secrets that have no position. */
bool secrets_in(const uint8_t *bytes, size_t length, uint32_t before);
bool secrets_in_eeprom(uint32_t before);
bool secrets_in_ram(uint32_t before);

#endif
