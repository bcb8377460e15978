/* The parts of platform.h that hold no state worth testing. */
#ifndef BOARD_H
#define BOARD_H

#include "platform.h"

#define BOARD_DESCRIPTION_BYTES (SERIAL_BYTES + 6)

#endif
