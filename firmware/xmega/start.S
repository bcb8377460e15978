/* Reset and the interrupt vectors. The table ends at the last vector that the firmware enables. */
#include <avr/io.h>

#define LAST_VECTOR USARTE0_DRE_vect_num

.macro vector number
    .weak __vector_\number
    .set __vector_\number, reset
    jmp __vector_\number
.endm

    .section .vectors, "ax", @progbits
    .global __vectors
__vectors:
    jmp reset
    .altmacro
    .set .Lnumber, 1
    .rept LAST_VECTOR
    vector %.Lnumber
    .set .Lnumber, .Lnumber + 1
    .endr

/* The compiler's library fills in the variables between these two sections. */
    .section .init0, "ax", @progbits
reset:
    clr r1
    out SREG, r1
    ldi r28, lo8(RAMEND)
    ldi r29, hi8(RAMEND)
    out SPL, r28
    out SPH, r29
    .irp extension, RAMPD, RAMPX, RAMPY, RAMPZ, EIND
    out \extension, r1
    .endr

    .section .init9, "ax", @progbits
    jmp main
