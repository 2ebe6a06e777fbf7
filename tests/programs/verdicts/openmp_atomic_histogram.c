// An OpenMP loop that adds to shared bins with atomic updates is a histogram reduction.
#include <stdio.h>
#define BINS 4096
static long count[BINS];

static unsigned mix(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

int main(void) {
    #pragma omp parallel for
    for (int i = 0; i < 4000000; i++) { // verdict=reduction
        unsigned bin = mix(i) % BINS;
        #pragma omp atomic
        count[bin]++;
    }
    long check = 0;
    for (int b = 0; b < BINS; b++) check += count[b] * b;
    printf("%ld\n", check);
    return 0;
}
