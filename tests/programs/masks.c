/* Only the active lanes of a masked instruction are work. */
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double data[64], copy[64];

int main(int count, char **arguments) {
    int rounds = atoi(arguments[1]);
#ifdef __AVX512F__
    __m512d half = _mm512_set1_pd(0.5 * count);
    for (int round = 0; round < rounds; round++) { // with a mask register
        __mmask8 active = (1 << round % 8) - 1;
        __m512d x = _mm512_maskz_loadu_pd(active, data + round % 8);
        _mm512_mask_storeu_pd(data + round % 16, active, _mm512_mask_fmadd_pd(x, active, half, half));
    }
#endif
    __m256i lanes = _mm256_set_epi64x(3, 2, 1, 0);
    for (int round = 0; round < rounds; round++) { // with a vector of signs
        __m256i active = _mm256_cmpgt_epi64(_mm256_set1_epi64x(round % 4), lanes);
        _mm256_maskstore_pd(copy + round % 8, active, _mm256_set1_pd(count));
    }
    for (int round = 0; round < rounds; round++) // with a length
        memcpy(copy + round % 2, data, 100 * count + round % 2);
    printf("%g %g\n", data[1], copy[2]);
    return 0;
}
