/* The fake chip's EEPROM and flash, which wear, tear, and sometimes ignore a write. */
#ifndef MEMORIES_H
#define MEMORIES_H

#include "platform.h"

#define EEPROM_BYTES (EEPROM_PAGES * EEPROM_PAGE)
#define FLASH_BYTES (NODE_AREA_PAGES * FLASH_PAGE)

/* A weak page reads as one of its faces after each power-up, or as a mix of the first two. */
enum {
    FACE_OLD,
    FACE_NEW,
    FACE_ERASED,
    FACES
};

typedef struct {
    size_t page_bytes, pages, last_written;
    uint8_t cells[FLASH_BYTES];
    uint8_t faces[FACES][FLASH_BYTES];
    bool is_weak[NODE_AREA_PAGES];
    uint32_t erasures[NODE_AREA_PAGES];
} memory;

extern memory eeprom, flash;

/* Called with each page that is written to flash, if not NULL. */
extern void (*memories_on_flash_write)(const uint8_t *page);

/* Takes a new chip, which is off. */
void memories_renew(void);
void memories_power_up(void);

void memory_copy(memory *to, const memory *from);
void memory_flip_bit(memory *of, size_t address, unsigned bit);
bool memory_page_is_blank(const memory *of, size_t page);
uint32_t memory_worst_wear(const memory *of);

#endif
