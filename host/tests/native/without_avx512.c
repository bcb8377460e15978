/* Claims AVX-512 for a build with without_avx512.h. The linker's --wrap puts it in place. */
#include "backend/cpu.h"

unsigned __real_ls_cpu_features(void);

unsigned __wrap_ls_cpu_features(void) {
    unsigned features = __real_ls_cpu_features();
    return features & LS_CPU_VAES ? features | LS_CPU_AVX512 : features;
}
