// Texture contrast: counts the pairs of grey values at an offset, then weighs the counts.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { GREYS = 64 };

static void count_pairs(int n, int dx, int dy, const uint8_t *image, int *pairs) {
    for (int y = 0; y < n - dy; y++) // kernel: count_pairs
        for (int x = 0; x < n - dx; x++)
            pairs[image[y * n + x] / 4 * GREYS + image[(y + dy) * n + x + dx] / 4]++;
}

static double contrast_of(const int *pairs) {
    double total = 0;
    for (int a = 0; a < GREYS; a++) // kernel: contrast_of
        for (int b = 0; b < GREYS; b++)
            total += (double)pairs[a * GREYS + b] * (a - b) * (a - b);
    return total;
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int n = 1536, offsets = 170;
    uint8_t *image = calloc(n * n, sizeof *image);
    int *pairs = calloc(GREYS * GREYS, sizeof *pairs);
    double *contrast = calloc(offsets, sizeof *contrast);
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            image[y * n + x] = (int)(105 + 100 * sin(0.02 * x) * cos(0.03 * y) + 45 * uniform());

    for (int k = 0; k < offsets; k++) {
        for (int i = 0; i < GREYS * GREYS; i++) // kernel: clear
            pairs[i] = 0;
        count_pairs(n, 1 + k % 10, k / 10, image, pairs);
        contrast[k] = contrast_of(pairs);
    }

    double checksum = 0;
    for (int i = 0; i < offsets; i++) {
        double element = contrast[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(image);
    free(pairs);
    free(contrast);
    return 0;
}
