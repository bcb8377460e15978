// SPDX-License-Identifier: GPL-3.0-or-later
// The data space: which module answers at which address ("Memories").
#pragma once

#include "cpu.h"

// "Memory Timing": cycles beyond those of a read from an I/O register.
enum {
    SRAM_READ_WAIT = 1,
    EEPROM_READ_WAIT = 2
};

// X, Y or Z with its RAMP register.
static inline uint32_t bus_pointer(unsigned low) {
    return cpu.extension[RAMPX + (low - REGISTER_X) / 2] << 16 | cpu.r[low + 1] << 8 | cpu.r[low];
}

// The address of LDS or STS, with RAMPD.
static inline uint32_t bus_direct(uint32_t address) {
    return cpu.extension[RAMPD] << 16 | address;
}

// Adds the memory's wait to cpu.cycle.
uint8_t bus_read(uint32_t address);
void bus_write(uint32_t address, uint8_t value);

// Before this cycle, and until the next event, reading again gives the same value and has no
// effect. 0 if that is not known.
uint64_t bus_steady_until(uint32_t address);
