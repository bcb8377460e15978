/* The three campaigns, and the steps of a key's life that they share. */
#ifndef CAMPAIGN_H
#define CAMPAIGN_H

#include "host.h"

/* shapes.c: small keys of every scheme and traversal, and a few tall ones after them. */
extern const key_shape shapes[];
extern const size_t small_shape_count, shape_count;

/* life.c: tries to sign once, and repairs if need be. False if the key can sign no more. */
bool life_step(void);

/* Flips a bit in a page of flash that is in use, if there is one. */
void life_damage_flash(void);

void campaign_cuts(uint64_t cuts, size_t shapes_used);
void campaign_damage(unsigned moments, size_t shapes_used);
void campaign_wear(bool whole_lives);

#endif
