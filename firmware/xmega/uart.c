/* The USART. Its handlers are at the medium level, the only one that runs during a flash write. */
#include <avr/interrupt.h>

#include "board.h"
#include "link.h"

#define TX_PIN PIN3_bm
#define PORT_C 2
#define RECEIVING USART_RXCINTLVL_MED_gc
#define SENDING (USART_RXCINTLVL_MED_gc | USART_DREINTLVL_MED_gc)

/* baud = 32 MHz / (16 * (2^BSCALE * BSEL + 1)), for BSCALE <= 0. */
#define SETTING(bsel, bscale) ((uint16_t)((bsel) | ((bscale)&15) << 12))

static const __flash struct {
    uint32_t baud;
    uint16_t setting;
} rates[] = {
    {9600, SETTING(3317, -4)},  {19200, SETTING(3301, -5)},  {38400, SETTING(3269, -6)},
    {57600, SETTING(2158, -6)}, {115200, SETTING(1047, -6)}, {230400, SETTING(983, -7)},
    {460800, SETTING(428, -7)}, {921600, SETTING(150, -7)},  {1000000, SETTING(1, 0)},
};

#define RATES (sizeof rates / sizeof *rates)

static USART_t *usart;

static uint8_t rate_index(uint32_t baud) {
    uint8_t index = 0;
    while (index < RATES && rates[index].baud != baud)
        index++;
    return index;
}

bool platform_has_baud(uint32_t baud) {
    return rate_index(baud) < RATES;
}

static void set_rate(uint8_t index) {
    usart->BAUDCTRLB = (uint8_t)(rates[index].setting >> 8);
    usart->BAUDCTRLA = (uint8_t)rates[index].setting;
}

void platform_set_baud(uint32_t baud) {
    /* A change would garble the two bytes that may still be on their way: 2.1 ms at 9600. */
    __builtin_avr_delay_cycles(F_CPU / 400);
    set_rate(baud ? rate_index(baud) : BOARD.baud_index);
}

void uart_init(void) {
    PORT_t *port = board_port(BOARD.usart_port);
    usart = (USART_t *)((uint16_t)&USARTC0 + 0x100u * (BOARD.usart_port - PORT_C));
    port->OUTSET = TX_PIN;
    port->DIRSET = TX_PIN;
    port->PIN2CTRL = PORT_OPC_PULLUP_gc;
    set_rate(BOARD.baud_index);
    usart->CTRLC = USART_CHSIZE_8BIT_gc;
    usart->CTRLA = RECEIVING;
    usart->CTRLB = USART_RXEN_bm | USART_TXEN_bm;
}

void platform_transmit(void) {
    usart->CTRLA = SENDING;
}

LINK_INLINE void receive(void) {
    link_receive_byte(usart->DATA);
    NOTE_INTERRUPT();
}

LINK_INLINE void send(void) {
    int byte = link_next_byte();
    if (byte >= 0) {
        usart->DATA = (uint8_t)byte;
    } else {
        usart->CTRLA = RECEIVING;
        NOTE_INTERRUPT();
    }
}

ISR(USARTC0_RXC_vect) {
    receive();
}

ISR(USARTC0_DRE_vect) {
    send();
}

ISR(USARTE0_RXC_vect, ISR_ALIASOF(USARTC0_RXC_vect));
ISR(USARTE0_DRE_vect, ISR_ALIASOF(USARTC0_DRE_vect));

/* Copies for the vector table in boot.S. The usual ones stay where early silicon, whose boot
 * section does not work, can run them. */
ISR(__vector_boot_receive, __attribute__((section(".boot")))) {
    receive();
}

ISR(__vector_boot_send, __attribute__((section(".boot")))) {
    send();
}
