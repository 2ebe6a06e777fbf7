// A compressor's filter: splits chunks of 64-bit values into planes of byte differences.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void shuffle(int n, int chunk, const uint8_t *data, uint8_t *planes) {
    for (int b = 0; b < 8; b++) // kernel: shuffle
        for (int i = 0; i < n; i++)
            planes[b * n + i] = data[(chunk * n + i) * 8 + b];
}

static void difference(int n, int chunk, const uint8_t *planes, uint8_t *out) {
    for (int i = 0; i < 8 * n; i++) // kernel: difference
        out[chunk * 8 * n + i] = planes[i] - (i ? planes[i - 1] : 0);
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int n = 131072, chunks = 110, bytes = 8 * n * chunks;
    uint8_t *data = calloc(bytes, sizeof *data);
    uint8_t *planes = calloc(8 * n, sizeof *planes);
    uint8_t *out = calloc(bytes, sizeof *out);
    uint64_t stamp = 0;
    for (int i = 0; i < n * chunks; i++) {
        stamp += (uint64_t)(5000 * uniform());
        for (int b = 0; b < 8; b++)
            data[8 * i + b] = stamp >> 8 * b;
    }

    for (int chunk = 0; chunk < chunks; chunk++) {
        shuffle(n, chunk, data, planes);
        difference(n, chunk, planes, out);
    }

    double checksum = 0;
    for (int i = 0; i < bytes / 5; i++) {
        double element = out[5 * i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(data);
    free(planes);
    free(out);
    return 0;
}
