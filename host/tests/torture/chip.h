/* The fake chip's power, RAM and serial line. It runs the token until that has nothing to do. */
#ifndef CHIP_H
#define CHIP_H

#include "link.h"

/* The real chip has some 6,100 bytes, and structures that are this much smaller than ours. */
#define CHIP_WORKSPACE 6600

/* In place of a status. */
#define CHIP_CUT (-1)
#define CHIP_SILENT (-2)

/* Mean distances; 0 for never. */
typedef struct {
    uint32_t writes_per_cut, bytes_per_cut, writes_per_failure;
    uint32_t fatal_write; /* a weak supply: this write after each power-up is always cut */
} chip_faults;

typedef struct {
    chip_faults faults;
    uint64_t cuts, start_ups, failed_writes;
    uint64_t busy_cuts; /* those that did not follow a reply's last byte */
    bool is_running;    /* the token's code, that is, and not the host's */

    /* The last frame that the token began. Once it is whole, `reply_bytes` leaves out the CRC. */
    uint8_t reply[CHIP_WORKSPACE];
    size_t reply_bytes;

    /* Called, if not NULL, with each byte of a frame and at the end of each frame or attempt. */
    void (*on_byte)(void);
    void (*on_frame_end)(void);
} chip_state;

extern chip_state chip;

extern uint8_t chip_workspace[CHIP_WORKSPACE];

/* Copies the rest of the token's RAM, and returns its length. */
#define CHIP_VARIABLES 4096
size_t chip_read_variables(uint8_t out[CHIP_VARIABLES]);

/* Each starts the chip if it is off, and returns the reply's status. */
int chip_request(uint8_t command, const uint8_t *payload, size_t length);
int chip_send_raw(const uint8_t *bytes, size_t length);

/* From within the token's code it does not return. */
void chip_cut_power(void);

#endif
