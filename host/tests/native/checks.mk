# Checks of the native back ends that are too slow, or need too much, for the quick tests.
# From the repository's root: make -f host/tests/native/checks.mk TARGET
#
#   sanitizers  under ASan with UBSan, and under TSan
#   armv8       the ARMv8 back end; needs qemu-user and gcc-aarch64-linux-gnu
#   avx512      the AVX-512 back end's source, on a processor that has only AVX2 and VAES
#   speed       timings beside OpenSSL's; LEAFSIGN_BACKEND picks the back end

.DEFAULT_GOAL := sanitizers
include host/native/native.mk

HERE := host/tests/native

$(NATIVE_BUILD)/check_backends $(NATIVE_BUILD)/speed: $(NATIVE_BUILD)/%: \
		$(NATIVE_BUILD)/$(HERE)/%.o $(NATIVE_OBJECTS)
	$(CC) $(NATIVE_CFLAGS) $(NATIVE_EXTRA_FLAGS) $^ $(LINK_EXTRA) -o $@

-include $(wildcard $(NATIVE_BUILD)/$(HERE)/*.d)

# Builds check_backends in a folder of its own, named $(1), with the variables $(2).
variant = $(MAKE) -f $(HERE)/checks.mk NATIVE_BUILD=build/native-$(1) $(2) \
	build/native-$(1)/check_backends

.PHONY: sanitizers armv8 avx512 speed

ASAN := -fsanitize=address,undefined -fno-sanitize-recover=all -g1
sanitizers:
	+$(call variant,asan,NATIVE_EXTRA_FLAGS='$(ASAN)')
	build/native-asan/check_backends
	+$(call variant,tsan,NATIVE_EXTRA_FLAGS='-fsanitize=thread -g1')
	build/native-tsan/check_backends

armv8:
	+$(call variant,armv8,CC=aarch64-linux-gnu-gcc LINK_EXTRA=-static)
	qemu-aarch64 build/native-armv8/check_backends armv8

SPLIT_ISA := -DLS_VECTOR_BYTES=64 -mavx2 -Wno-psabi -O1 -g0 -include $(HERE)/without_avx512.h
SPLIT_LINK := $(HERE)/without_avx512.c -Wl,--wrap=ls_cpu_features
avx512:
	+$(call variant,avx512,NATIVE_ISA_avx512='$(SPLIT_ISA)' LINK_EXTRA='$(SPLIT_LINK)')
	build/native-avx512/check_backends avx512

openssl_rate = $$(openssl speed -mr -seconds 1 -bytes 16384 -evp $(1) 2>&1 | sed -n 's/^+F:.*://p')
speed: $(NATIVE_BUILD)/speed
	$< $(call openssl_rate,aes-128-ecb) $(call openssl_rate,sha256)
