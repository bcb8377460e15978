/* What this processor and its operating system support. */
#ifndef LS_CPU_H
#define LS_CPU_H

enum {
    LS_CPU_AES = 1, /* on x86 with SSSE3, as is LS_CPU_SHA */
    LS_CPU_SHA = 2,
    LS_CPU_AVX2 = 4,
    LS_CPU_VAES = 8,
    LS_CPU_AVX512 = 16 /* F and BW */
};

unsigned ls_cpu_features(void);

#endif
