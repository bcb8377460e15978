/* Lets a processor with only AVX2 and VAES run the AVX-512 back end's source: the compiler splits
 * the plain vector arithmetic, and this splits the few intrinsics. */
#include <immintrin.h>

typedef union {
    __m512i whole;
    __m256i halves[2];
} split_vector;

#define BY_HALVES(operation, a, b)                                                                 \
    __extension__({                                                                                \
        split_vector a_ = {.whole = (a)}, b_ = {.whole = (b)};                                     \
        (split_vector){.halves = {operation(a_.halves[0], b_.halves[0]),                           \
                                  operation(a_.halves[1], b_.halves[1])}}                          \
            .whole;                                                                                \
    })

#define _mm512_aesenc_epi128(a, b) BY_HALVES(_mm256_aesenc_epi128, a, b)
#define _mm512_aesenclast_epi128(a, b) BY_HALVES(_mm256_aesenclast_epi128, a, b)
#define _mm512_shuffle_epi8(a, b) BY_HALVES(_mm256_shuffle_epi8, a, b)
#define _mm512_unpacklo_epi32(a, b) BY_HALVES(_mm256_unpacklo_epi32, a, b)
#define _mm512_unpackhi_epi32(a, b) BY_HALVES(_mm256_unpackhi_epi32, a, b)
#define _mm512_unpacklo_epi64(a, b) BY_HALVES(_mm256_unpacklo_epi64, a, b)
#define _mm512_unpackhi_epi64(a, b) BY_HALVES(_mm256_unpackhi_epi64, a, b)
