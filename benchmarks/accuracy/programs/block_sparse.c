// A sparse matrix of 3 x 3 blocks times a vector, accumulated in memory.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void multiply(int rows, const int *start, const int *column, const double *blocks,
                     const double *x, double *y) {
    for (int row = 0; row < rows; row++) { // kernel: multiply
        for (int r = 0; r < 3; r++)
            y[3 * row + r] = 0;
        for (int k = start[row]; k < start[row + 1]; k++)
            for (int r = 0; r < 3; r++)
                for (int c = 0; c < 3; c++)
                    y[3 * row + r] += blocks[9 * k + 3 * r + c] * x[3 * column[k] + c];
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int rows = argc > 1 ? atoi(argv[1]) : 50000, rounds = 16;
    int *start = calloc(rows + 1, sizeof *start);
    for (int row = 0; row < rows; row++)
        start[row + 1] = start[row] + 8 + (int)(14 * uniform());
    int stored = start[rows];
    int *column = malloc(sizeof *column * stored);
    double *blocks = malloc(sizeof *blocks * 9 * stored);
    double *x = malloc(sizeof *x * 3 * rows);
    double *y = malloc(sizeof *y * 3 * rows);
    for (int row = 0; row < rows; row++)
        for (int k = start[row]; k < start[row + 1]; k++)
            column[k] = (row + 40 * (k - start[row]) + (int)(40 * uniform())) % rows;
    for (int i = 0; i < 9 * stored; i++)
        blocks[i] = uniform() / 22;
    for (int i = 0; i < 3 * rows; i++)
        x[i] = uniform();

    for (int round = 0; round < rounds; round++) {
        multiply(rows, start, column, blocks, x, y);
        multiply(rows, start, column, blocks, y, x);
    }

    double checksum = 0;
    for (int i = 0; i < 3 * rows; i++) {
        double element = x[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(start);
    free(column);
    free(blocks);
    free(x);
    free(y);
    return 0;
}
