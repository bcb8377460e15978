#include "uart.h"

#include <avr/io.h>

/* 32 MHz / (16 * (2^BSCALE * BSEL + 1)) */
#define BSEL 1047
#define BSCALE (-6)

#define TIMER_SECOND (32000000 / 1024)

void uart_open(void) {
    OSC.CTRL |= OSC_RC32MEN_bm;
    while (!(OSC.STATUS & OSC_RC32MRDY_bm))
        ;
    _PROTECTED_WRITE(CLK.CTRL, CLK_SCLKSEL_RC32M_gc);
    TCC0.CTRLA = TC_CLKSEL_DIV1024_gc;
    PORTC.OUTSET = PIN3_bm;
    PORTC.DIRSET = PIN3_bm;
    USARTC0.BAUDCTRLB = (BSCALE & 15) << 4 | BSEL >> 8;
    USARTC0.BAUDCTRLA = BSEL & 0xFF;
    USARTC0.CTRLB = USART_RXEN_bm | USART_TXEN_bm;
}

void uart_send(uint8_t byte) {
    while (!(USARTC0.STATUS & USART_DREIF_bm))
        ;
    USARTC0.DATA = byte;
}

bool uart_receive(uint8_t *out, uint16_t length) {
    while (length--) {
        TCC0.CNT = 0;
        while (!(USARTC0.STATUS & USART_RXCIF_bm))
            if (TCC0.CNT > TIMER_SECOND)
                return false;
        *out++ = USARTC0.DATA;
    }
    return true;
}
