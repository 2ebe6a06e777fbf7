// Metropolis updates of a periodic lattice of spins, one sublattice from the other.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t scramble(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

static void flip(int rows, int columns, int sweep, const uint32_t *threshold, const int8_t *other,
                 int8_t *spin) {
    for (int y = 0; y < rows; y++) // kernel: flip
        for (int x = 0; x < columns; x++) {
            int up = y == 0 ? rows - 1 : y - 1, down = y == rows - 1 ? 0 : y + 1;
            int side = (y + sweep) % 2 ? (x + 1) % columns : (x + columns - 1) % columns;
            int around = other[up * columns + x] + other[down * columns + x] +
                         other[y * columns + x] + other[y * columns + side];
            int site = y * columns + x;
            if (scramble(site + 0x9e3779b9u * sweep) <= threshold[(around * spin[site] + 4) / 2])
                spin[site] = -spin[site];
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int rows = argc > 1 ? atoi(argv[1]) : 1536, columns = rows / 2, sweeps = 14;
    int8_t *black = malloc(sizeof *black * rows * columns);
    int8_t *white = malloc(sizeof *white * rows * columns);
    uint32_t *threshold = malloc(sizeof *threshold * 5);
    for (int i = 0; i < rows * columns; i++)
        black[i] = uniform() < 0.6 ? 1 : -1;
    for (int i = 0; i < rows * columns; i++)
        white[i] = uniform() < 0.6 ? 1 : -1;
    for (int i = 0; i < 5; i++)
        threshold[i] = i <= 2 ? UINT32_MAX : UINT32_MAX * exp(-1.7 * (i - 2));

    for (int sweep = 0; sweep < sweeps; sweep++) {
        flip(rows, columns, 2 * sweep, threshold, white, black);
        flip(rows, columns, 2 * sweep + 1, threshold, black, white);
    }

    double checksum = 0;
    for (int i = 0; i < rows * columns; i++) {
        double element = black[i] + 1;
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(black);
    free(white);
    free(threshold);
    return 0;
}
