# The firmware images. Paths are relative to the repository's root.
#
# An image serves one family of schemes, with every traversal. For each, the host gets the raw
# flash (NAME.bin) and the symbols that its profiler and its counters use (NAME.symbols).

IMAGE_DIR ?= host/leafsign/_built
IMAGE_BUILD ?= build/avr
IMAGE_NAMES := mjh mmo128 mmo128-software lms amsa amsa-aes

AVR_CC := avr-gcc -mmcu=atxmega128a1
AVR_CFLAGS := -std=gnu11 -Os -Wall -Wextra -Werror -flto -mrelax -mcall-prologues -mstrict-X \
	-fshort-enums -fno-move-loop-invariants -fno-tree-pre -fno-inline -fno-builtin \
	-ffunction-sections -fdata-sections -DF_CPU=32000000UL -DLS_TOKEN \
	-Ifirmware/core -Ifirmware/token -Ifirmware/xmega

PORTABLE_KERNELS := $(addprefix firmware/core/,aes_cipher.c aes_kernels.c sha256_kernels.c)
IMAGE_SOURCES := $(filter-out $(PORTABLE_KERNELS),$(wildcard firmware/*/*.c)) \
	$(addprefix firmware/xmega/,boot.S memory.S sha256.S)
ENGINE := firmware/xmega/aes_engine.S

# A call of an AES kernel costs about as much as a block, so those get long chunks. Beside SHA-256
# it is nothing, and short ones leave the stack to the kernel.
AES_CHUNKS := -DLS_CHUNK_CHAINS=32 -DLS_CHUNK_BYTES=512 -DLS_LEAF_BYTES=256
SHA_CHUNKS := -DLS_LEAF_BYTES=64

IMAGE_mjh := '-DLS_SCHEMES=&ls_mjh256,&ls_mjh160' -DLS_SCHEME_FAMILY=ls_mjh256 -DLS_KEY_LAYERS=1 $(AES_CHUNKS) $(ENGINE)
IMAGE_mmo128 := -DLS_SCHEME_FAMILY=ls_mmo128 -DLS_KEY_LAYERS=1 $(AES_CHUNKS) $(ENGINE)
IMAGE_mmo128-software := -DLS_SCHEME_FAMILY=ls_mmo128 -DLS_KEY_LAYERS=1 -DSOFTWARE_AES=1 $(AES_CHUNKS) \
	firmware/xmega/aes_software.S $(IMAGE_BUILD)/weak_aes_kernels.o
IMAGE_lms := -DLS_SCHEME_FAMILY=ls_lms $(SHA_CHUNKS) $(ENGINE)
IMAGE_amsa := -DLS_SCHEME_FAMILY=ls_amsa $(SHA_CHUNKS) $(ENGINE)
IMAGE_amsa-aes := -DLS_SCHEME_FAMILY=ls_amsa_aes $(AES_CHUNKS) $(ENGINE)

IMAGES := $(foreach name,$(IMAGE_NAMES),$(IMAGE_DIR)/$(name).bin $(IMAGE_DIR)/$(name).symbols)

.PHONY: images
images: $(IMAGES)

$(IMAGE_BUILD)/weak_aes_kernels.o: firmware/core/aes_kernels.c $(wildcard firmware/*/*.h)
	@mkdir -p $(@D)
	$(AVR_CC) $(AVR_CFLAGS) -fno-lto -include aes_software_weak.h -c $< -o $@

$(IMAGE_BUILD)/%.elf: $(wildcard firmware/*/*) firmware/firmware.mk $(IMAGE_BUILD)/weak_aes_kernels.o
	$(AVR_CC) $(AVR_CFLAGS) $(IMAGE_SOURCES) $(IMAGE_$*) \
		-Wl,--gc-sections,-T,firmware/xmega/boot.ld -o $@

$(IMAGE_DIR)/%.bin: $(IMAGE_BUILD)/%.elf
	@mkdir -p $(@D)
	avr-objcopy -O binary --gap-fill 0xFF -j .text -j .data -j .boot $< $@

$(IMAGE_DIR)/%.symbols: $(IMAGE_BUILD)/%.elf
	@mkdir -p $(@D)
	avr-nm --numeric-sort --defined-only $< > $@

.SECONDARY: $(IMAGE_NAMES:%=$(IMAGE_BUILD)/%.elf)
