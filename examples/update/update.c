/* A device that takes an update over its UART, and accepts it only if it is signed.
 *
 * The sender starts with the lengths of the update and of its signature. The device then asks for
 * one piece at a time, so the line needs no flow control and the signature needs no room:
 *
 *   'U' or 'S', offset, length   send this piece of the update, or of the signature
 *   'A' or 'R'                   the update is accepted, or rejected
 *
 * Numbers have two bytes, the high one first. */
#include "leafsign.h"
#include "release_key.h"
#include "uart.h"

#define PIECE 64

/* Stands for the spare flash in which a boot loader would keep an update until it is verified. */
static uint8_t staged[4096];

static void send_number(uint16_t number) {
    uart_send((uint8_t)(number >> 8));
    uart_send((uint8_t)number);
}

static bool fetch(char what, uint8_t *out, uint16_t offset, uint16_t length) {
    uart_send((uint8_t)what);
    send_number(offset);
    send_number(length);
    return uart_receive(out, length);
}

static bool is_signed(uint16_t update_length, uint16_t signature_length) {
    static leafsign_verifier verifier;
    leafsign_status status =
        leafsign_begin(&verifier, release_public_key, sizeof release_public_key, signature_length);
    for (;;) {
        if (status == LEAFSIGN_NEED_SIGNATURE) {
            uint8_t piece[PIECE];
            uint16_t offset = (uint16_t)leafsign_offset(&verifier);
            uint16_t length = signature_length - offset < PIECE ? signature_length - offset : PIECE;
            if (!fetch('S', piece, offset, length))
                return false;
            status = leafsign_signature(&verifier, offset, piece, length);
        } else if (status == LEAFSIGN_NEED_MESSAGE) {
            /* Verify the copy that will be used: a sender asked twice could answer differently. */
            leafsign_message(&verifier, staged, update_length);
            status = leafsign_message_end(&verifier);
        } else {
            return status == LEAFSIGN_VALID;
        }
    }
}

int main(void) {
    uart_open();
    for (;;) {
        uint8_t lengths[4];
        if (!uart_receive(lengths, sizeof lengths))
            continue;
        uint16_t update_length = (uint16_t)lengths[0] << 8 | lengths[1];
        uint16_t signature_length = (uint16_t)lengths[2] << 8 | lengths[3];
        bool accepted = update_length <= sizeof staged && fetch('U', staged, 0, update_length) &&
                        is_signed(update_length, signature_length);
        /* Here a boot loader would check the update's version, and install it. */
        uart_send(accepted ? 'A' : 'R');
    }
}
