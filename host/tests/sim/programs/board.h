// What the tests' C programs share.
#pragma once

#include <avr/eeprom.h>
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdint.h>

#define IN_BOOT_SECTION __attribute__((section(".boot"), noinline))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define DELAY(cycles) __builtin_avr_delay_cycles(cycles)
#define MAPPED_EEPROM ((volatile uint8_t *)MAPPED_EEPROM_START)

// Tests read results from here, in the middle of SRAM.
#define RESULTS ((volatile uint8_t *)0x3000)

ALWAYS_INLINE void sleep_forever(void) {
    SLEEP.CTRL = SLEEP_SEN_bm;
    for (;;)
        sleep_cpu();
}

ALWAYS_INLINE void clock_at_32_mhz(void) {
    OSC.CTRL |= OSC_RC32MEN_bm;
    while (!(OSC.STATUS & OSC_RC32MRDY_bm))
        ;
    _PROTECTED_WRITE(CLK.CTRL, CLK_SCLKSEL_RC32M_gc);
}

ALWAYS_INLINE void enable_interrupts(void) {
    PMIC.CTRL |= PMIC_LOLVLEN_bm | PMIC_MEDLVLEN_bm | PMIC_HILVLEN_bm;
    sei();
}

ALWAYS_INLINE void open_usart(USART_t *usart, PORT_t *port, uint16_t bsel, int8_t bscale) {
    port->OUTSET = port->DIRSET = PIN3_bm;
    usart->BAUDCTRLB = (uint8_t)bscale << 4 | bsel >> 8;
    usart->BAUDCTRLA = bsel;
    usart->CTRLB = USART_RXEN_bm | USART_TXEN_bm;
}

ALWAYS_INLINE void open_115200(void) {
    clock_at_32_mhz();
    open_usart(&USARTC0, &PORTC, 1047, -6);
}

ALWAYS_INLINE void put(uint8_t byte) {
    while (!(USARTC0.STATUS & USART_DREIF_bm))
        ;
    USARTC0.DATA = byte;
}

ALWAYS_INLINE void fill(volatile uint8_t *port, const volatile uint8_t *bytes) {
    for (uint8_t i = 0; i < 16; i++)
        *port = bytes[i];
}

ALWAYS_INLINE void drain(volatile uint8_t *bytes, volatile uint8_t *port) {
    for (uint8_t i = 0; i < 16; i++)
        bytes[i] = *port;
}

ALWAYS_INLINE void aes_load(void) {
    fill(&AES.KEY, RESULTS);
    fill(&AES.STATE, RESULTS + 16);
}

ALWAYS_INLINE void aes_wait(void) {
    while (!(AES.STATUS & AES_SRIF_bm))
        ;
}

ALWAYS_INLINE void nvm_wait(void) {
    while (NVM.STATUS & NVM_NVMBUSY_bm)
        ;
}

ALWAYS_INLINE void nvm_start(uint8_t command, uint16_t address) {
    NVM.ADDR0 = address;
    NVM.ADDR1 = address >> 8;
    NVM.CMD = command;
    _PROTECTED_WRITE(NVM.CTRLA, NVM_CMDEX_bm);
}

ALWAYS_INLINE void nvm_run(uint8_t command, uint16_t address) {
    nvm_start(command, address);
    nvm_wait();
}

ALWAYS_INLINE void load_eeprom_buffer(uint8_t count, uint8_t value) {
    NVM.CTRLB = NVM_EEMAPEN_bm;
    for (uint8_t i = 0; i < count; i++)
        MAPPED_EEPROM[i] = value;
}

ALWAYS_INLINE void spm(uint8_t command, uint32_t address, uint16_t word) {
    NVM.CMD = command;
    RAMPZ = address >> 16;
    __asm__ volatile("movw r0, %2\n out %i0, %3\n spm\n clr r1"
                     :
                     : "n"(&CCP), "z"((uint16_t)address), "r"(word), "r"((uint8_t)CCP_SPM_gc)
                     : "r0");
    RAMPZ = 0;
}
