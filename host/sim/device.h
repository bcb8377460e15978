// SPDX-License-Identifier: GPL-3.0-or-later
// The ATxmega128A1's sizes. Section names in comments refer to Atmel's XMEGA A manual, 8077.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TICKS_PER_SECOND = 32000000,
    FLASH_SIZE = 0x22000,
    FLASH_WORDS = FLASH_SIZE / 2,
    FLASH_PAGE_SIZE = 512,
    FLASH_PAGES = FLASH_SIZE / FLASH_PAGE_SIZE,
    TABLE_START = 0x1e000,
    BOOT_START = 0x20000,
    EEPROM_START = 0x1000,
    EEPROM_SIZE = 2048,
    EEPROM_PAGE_SIZE = 32,
    EEPROM_PAGES = EEPROM_SIZE / EEPROM_PAGE_SIZE,
    SRAM_START = 0x2000,
    SRAM_SIZE = 0x2000,
    SRAM_END = SRAM_START + SRAM_SIZE - 1,
    PRODUCTION_ROW_SIZE = 64,
    FUSE_COUNT = 6,
};

#define NEVER UINT64_MAX
