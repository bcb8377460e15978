#include "memories.h"

#include <assert.h>

#include "chip.h"
#include "random.h"

/* Most erasures find a blank page, and would otherwise draw nearly all the cuts. */
#define IDLE_ERASURES_PER_WRITE 24

memory eeprom, flash;
void (*memories_on_flash_write)(const uint8_t *page);

static uint8_t page_buffer[FLASH_PAGE];
static uint32_t writes_since_power_up;

static void renew(memory *m, size_t page_bytes, size_t pages) {
    m->page_bytes = page_bytes;
    m->pages = pages;
    memset(m->cells, 0xFF, page_bytes * pages);
    memset(m->is_weak, 0, sizeof m->is_weak);
    memset(m->erasures, 0, sizeof m->erasures);
}

void memories_renew(void) {
    chip_cut_power();
    renew(&eeprom, EEPROM_PAGE, EEPROM_PAGES);
    renew(&flash, FLASH_PAGE, NODE_AREA_PAGES);
}

static void show_some_face(memory *m, size_t page) {
    size_t start = page * m->page_bytes;
    uint32_t face = random_below(FACES + 1);
    if (face < FACES) {
        memcpy(m->cells + start, m->faces[face] + start, m->page_bytes);
        return;
    }
    random_fill(m->cells + start, m->page_bytes);
    for (size_t i = start; i < start + m->page_bytes; i++)
        m->cells[i] =
            (m->faces[FACE_OLD][i] & m->cells[i]) | (m->faces[FACE_NEW][i] & (uint8_t)~m->cells[i]);
}

static void power_up(memory *m) {
    for (size_t page = 0; page < m->pages; page++)
        if (m->is_weak[page])
            show_some_face(m, page);
}

void memories_power_up(void) {
    power_up(&eeprom);
    power_up(&flash);
    writes_since_power_up = 0;
    memset(page_buffer, 0, sizeof page_buffer);
}

/* A write without an erasure can only clear bits, however it ends. */
static void tear(memory *m, size_t page, const uint8_t *data, bool erases) {
    size_t start = page * m->page_bytes;
    uint8_t garbage[FLASH_PAGE];
    for (size_t i = 0, at = start; i < m->page_bytes; i++, at++) {
        m->faces[FACE_OLD][at] = m->cells[at];
        m->faces[FACE_NEW][at] = erases ? data[i] : m->cells[at] & data[i];
        if (erases || !m->is_weak[page])
            m->faces[FACE_ERASED][at] = erases ? 0xFF : m->cells[at];
    }
    m->is_weak[page] = one_in(2);
    if (m->is_weak[page] || !one_in(4)) {
        show_some_face(m, page);
        return;
    }
    random_fill(garbage, m->page_bytes);
    for (size_t i = 0; i < m->page_bytes; i++)
        m->cells[start + i] = garbage[i] & (erases ? 0xFF : m->cells[start + i]);
}

static void program(uint8_t *cells, const uint8_t *data, size_t length) {
    for (size_t i = 0; i < length; i++)
        cells[i] &= data[i];
}

static void change_page(memory *m, size_t page, const uint8_t *data, bool erases, uint32_t rarity) {
    size_t start = page * m->page_bytes;
    assert(page < m->pages);
    m->erasures[page] += erases;
    m->last_written = page;
    if (++writes_since_power_up == chip.faults.fatal_write ||
        one_in(chip.faults.writes_per_cut * rarity)) {
        tear(m, page, data, erases);
        chip_cut_power();
    }
    bool fails = one_in(chip.faults.writes_per_failure * rarity);
    chip.failed_writes += fails;
    if (erases || fails)
        m->is_weak[page] = false;
    if (fails && one_in(2))
        return;
    if (erases)
        memset(m->cells + start, 0xFF, m->page_bytes);
    program(m->cells + start, data, m->page_bytes);
    for (int face = 0; m->is_weak[page] && face < FACES; face++)
        program(m->faces[face] + start, data, m->page_bytes);
    if (fails)
        memory_flip_bit(m, start + random_below((uint32_t)m->page_bytes), random_below(8));
}

void platform_eeprom_read(uint8_t *out, uint16_t address, uint8_t length) {
    assert(address + length <= EEPROM_BYTES);
    memcpy(out, eeprom.cells + address, length);
}

void platform_eeprom_write(uint8_t page, const uint8_t *data, bool erase_first) {
    change_page(&eeprom, page, data, erase_first, 1);
}

void platform_eeprom_erase(uint8_t page) {
    uint8_t blank[EEPROM_PAGE];
    memset(blank, 0xFF, sizeof blank);
    change_page(&eeprom, page, blank, true,
                memory_page_is_blank(&eeprom, page) ? IDLE_ERASURES_PER_WRITE : 1);
}

void platform_flash_read(uint8_t *out, uint32_t address, uint8_t length) {
    assert(address <= (uint32_t)(FLASH_BYTES - length));
    memcpy(out, flash.cells + address, length);
}

void platform_flash_clear_buffer(void) {
    memset(page_buffer, 0xFF, sizeof page_buffer);
}

void platform_flash_load(uint16_t offset, uint8_t first, uint8_t second) {
    assert(offset < FLASH_PAGE && offset % 2 == 0);
    page_buffer[offset] &= first;
    page_buffer[offset + 1] &= second;
}

void platform_flash_commit(uint8_t page) {
    if (memories_on_flash_write)
        memories_on_flash_write(page_buffer);
    change_page(&flash, page, page_buffer, true, 1);
}

bool platform_flash_is_writable(void) {
    return true;
}

void memory_copy(memory *to, const memory *from) {
    renew(to, from->page_bytes, from->pages);
    to->last_written = from->last_written;
    memcpy(to->cells, from->cells, from->page_bytes * from->pages);
    for (size_t page = 0, start = 0; page < from->pages; page++, start += from->page_bytes) {
        to->is_weak[page] = from->is_weak[page];
        for (int face = 0; from->is_weak[page] && face < FACES; face++)
            memcpy(to->faces[face] + start, from->faces[face] + start, from->page_bytes);
    }
}

void memory_flip_bit(memory *of, size_t address, unsigned bit) {
    of->cells[address] ^= (uint8_t)(1u << bit);
    for (int face = 0; face < FACES; face++)
        of->faces[face][address] ^= (uint8_t)(1u << bit);
}

bool memory_page_is_blank(const memory *of, size_t page) {
    const uint8_t *cells = of->cells + page * of->page_bytes;
    return cells[0] == 0xFF && memcmp(cells, cells + 1, of->page_bytes - 1) == 0;
}

uint32_t memory_worst_wear(const memory *of) {
    uint32_t worst = 0;
    for (size_t page = 0; page < of->pages; page++)
        if (of->erasures[page] > worst)
            worst = of->erasures[page];
    return worst;
}
