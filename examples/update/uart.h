/* USARTC0 of an ATxmega128A1 at 115200 baud, polled. */
#ifndef UART_H
#define UART_H

#include <stdbool.h>
#include <stdint.h>

/* Also sets the clock to 32 MHz. */
void uart_open(void);

void uart_send(uint8_t byte);

/* False if the line falls silent for a second. */
bool uart_receive(uint8_t *out, uint16_t length);

#endif
