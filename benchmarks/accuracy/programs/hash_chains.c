// Stretches a few hundred keys, each by a long chain of additions, rotations and XORs.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t rotate(uint64_t x, int by) {
    return x << by | x >> (64 - by);
}

static void mix(uint64_t v[4]) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 14) ^ v[0];
    v[3] = rotate(v[3], 23) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 19) ^ v[2];
    v[3] = rotate(v[3], 41) ^ v[0];
}

static void stretch(int keys, int rounds, const uint64_t *key, uint64_t *digest) {
    for (int k = 0; k < keys; k++) { // kernel: stretch
        uint64_t v[4] = {key[k], 0x243f6a8885a308d3u, ~key[k], 0x13198a2e03707344u}, folded = 0;
        for (int round = 0; round < rounds; round++) {
            v[3] ^= round;
            for (int pass = 0; pass < 4; pass++)
                mix(v);
            folded ^= v[0] + v[2];
        }
        digest[k] = folded;
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int keys = 640, rounds = 98000;
    uint64_t *key = calloc(keys, sizeof *key);
    uint64_t *digest = calloc(keys, sizeof *digest);
    for (int k = 0; k < keys; k++)
        key[k] = (uint64_t)(4294967296.0 * uniform());

    stretch(keys, rounds, key, digest);

    double checksum = 0;
    for (int i = 0; i < keys; i++) {
        double element = digest[i] >> 44;
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(key);
    free(digest);
    return 0;
}
