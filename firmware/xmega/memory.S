/* memcpy and memset, unrolled: avr-libc's take 7 and 5 cycles a byte, and these 3.5 and 1.5. */
#include "kernel.inc"

.macro copy_byte
    ld r0, Z+
    st X+, r0
.endm

.macro set_byte
    st X+, r22
.endm

/* Does `step` r21:r20 times, and returns. */
.macro repeat step
    rjmp 2f
1:  .rept 8
    \step
    .endr
2:  subi r20, 8
    sbci r21, 0
    brcc 1b
    sbrs r20, 2
    rjmp 3f
    .rept 4
    \step
    .endr
3:  andi r20, 3
    breq 5f
4:  \step
    dec r20
    brne 4b
5:  ret
.endm

/* r24 out, r22 in, r20 length. avr-libc's memmove ends here too, so it must copy upwards. */
function memcpy
    movw r26, r24
    movw r30, r22
    repeat copy_byte
end memcpy

/* r24 out, r22 byte, r20 length */
function memset
    movw r26, r24
    repeat set_byte
end memset
