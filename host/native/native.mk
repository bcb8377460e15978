# The host's native library: the portable core, host/native and the fast back ends.
# Paths are relative to the repository's root. For a second build beside the first, set NATIVE and
# NATIVE_BUILD, and then CC or NATIVE_EXTRA_FLAGS.

NATIVE ?= host/leafsign/_built/libleafsign.so
NATIVE_BUILD ?= build/native
NATIVE_EXTRA_FLAGS ?=

NATIVE_MAKEFILE := host/native/native.mk
NATIVE_MACHINE := $(shell $(CC) -dumpmachine)
NATIVE_CFLAGS := -std=c11 -O2 -g -Wall -Wextra -Werror -pthread -fPIC -fno-semantic-interposition \
	-Ifirmware/core -Ihost/native
NATIVE_LDFLAGS := -shared -pthread
ifeq ($(findstring darwin,$(NATIVE_MACHINE)),)
NATIVE_LDFLAGS += -Wl,-Bsymbolic
endif

NATIVE_SOURCES := $(wildcard firmware/core/*.c host/native/*.c host/native/backend/*.c)
NATIVE_OBJECTS := $(NATIVE_SOURCES:%.c=$(NATIVE_BUILD)/%.o)
NATIVE_COMPILE = $(CC) $(NATIVE_CFLAGS) $(NATIVE_FILE_FLAGS) $(NATIVE_EXTRA_FLAGS) -MMD -MP -c $< -o $@

.PHONY: native
native: $(NATIVE)

$(NATIVE_BUILD)/%.o: %.c $(NATIVE_MAKEFILE)
	@mkdir -p $(@D)
	$(NATIVE_COMPILE)

# The core's kernels stay as twins of the fast ones.
$(patsubst %,$(NATIVE_BUILD)/firmware/core/%.o,aes_cipher aes_kernels sha256_kernels): \
	NATIVE_FILE_FLAGS := '-DLS_KERNEL(name)=name\#\#_portable'

# Renamed into place, so that no process loads half a library.
$(NATIVE): $(NATIVE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(NATIVE_LDFLAGS) $(NATIVE_EXTRA_FLAGS) $^ -o $@.$$$$ && mv $@.$$$$ $@

-include $(NATIVE_OBJECTS:.o=.d)
