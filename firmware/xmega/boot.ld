/* Added to the toolchain's own script: the boot section, and the limit of the image. */
SECTIONS
{
    .boot 0x20000 : { KEEP(*(.boot_vectors)) *(.boot) }
}
INSERT AFTER .comment;

__boot_size = SIZEOF(.boot);
ASSERT(__boot_size <= 0x2000, "the boot section is full");
ASSERT(__data_load_end <= 0x97F0, "the image runs into the board block and the node area");
