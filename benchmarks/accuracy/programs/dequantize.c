// Adds weights that are packed in blocks, four bits each with one scale, to a vector of floats.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float scale;
    uint8_t nibbles[16];
} Block;

static void expand(int n, const Block *restrict blocks, float *restrict weight) {
    for (int b = 0; b < n; b++) // kernel: expand
        for (int k = 0; k < 16; k++) {
            weight[32 * b + k] += blocks[b].scale * ((blocks[b].nibbles[k] & 15) - 8);
            weight[32 * b + 16 + k] += blocks[b].scale * ((blocks[b].nibbles[k] >> 4) - 8);
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 300000, rounds = 50;
    Block *blocks = malloc(sizeof *blocks * n);
    float *weight = calloc(32 * n, sizeof *weight);
    for (int b = 0; b < n; b++) {
        blocks[b].scale = uniform();
        for (int k = 0; k < 16; k++)
            blocks[b].nibbles[k] = 256 * uniform();
    }

    for (int round = 0; round < rounds; round++)
        expand(n, blocks, weight);

    double checksum = 0;
    for (int i = 0; i < 32 * n; i++) {
        double element = weight[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(blocks);
    free(weight);
    return 0;
}
