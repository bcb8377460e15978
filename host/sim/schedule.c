// SPDX-License-Identifier: GPL-3.0-or-later
#include "schedule.h"

#include "cpu.h"

static struct {
    EventHandler *handler; // NULL while nothing is scheduled
    uint64_t cycle;
    uint64_t tick; // NEVER for an event that counts cycles
} events[EVENT_COUNT];

// The moment at which the clock last changed.
static uint64_t base_tick, base_cycle;
static unsigned cycle_length = 1;

uint64_t now(void) {
    return base_tick + (cpu.cycle - base_cycle) * cycle_length;
}

unsigned ticks_per_cycle(void) {
    return cycle_length;
}

static uint64_t first_cycle_from(uint64_t tick) {
    if (tick <= base_tick)
        return base_cycle;
    return base_cycle + (tick - base_tick + cycle_length - 1) / cycle_length;
}

void set_ticks_per_cycle(unsigned ticks) {
    base_tick = now();
    base_cycle = cpu.cycle;
    cycle_length = ticks;
    for (Event event = 0; event < EVENT_COUNT; event++)
        if (events[event].tick != NEVER)
            events[event].cycle = first_cycle_from(events[event].tick);
    cpu_yield();
}

void schedule_at_cycle(Event event, uint64_t cycle, EventHandler *handler) {
    events[event].handler = handler;
    events[event].cycle = cycle;
    events[event].tick = NEVER;
    cpu_yield();
}

void schedule_at_tick(Event event, uint64_t tick, EventHandler *handler) {
    schedule_at_cycle(event, first_cycle_from(tick), handler);
    events[event].tick = tick;
}

void schedule_cancel(Event event) {
    events[event].handler = NULL;
}

uint64_t schedule_next_cycle(void) {
    uint64_t next = NEVER;
    for (Event event = 0; event < EVENT_COUNT; event++)
        if (events[event].handler && events[event].cycle < next)
            next = events[event].cycle;
    return next;
}

void schedule_fire_due(void) {
    for (Event event = 0; event < EVENT_COUNT; event++) {
        while (events[event].handler && events[event].cycle <= cpu.cycle) {
            EventHandler *handler = events[event].handler;
            events[event].handler = NULL;
            handler();
        }
    }
}
