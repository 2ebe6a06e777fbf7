// Encrypts a buffer in place with the ChaCha stream cipher, 64 bytes at a time.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t rotated(uint32_t x, int bits) {
    return x << bits | x >> (32 - bits);
}

static void quarter_round(uint32_t *x, int a, int b, int c, int d) {
    x[a] += x[b];
    x[d] = rotated(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotated(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotated(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotated(x[b] ^ x[c], 7);
}

static void encipher(int blocks, int nonce, const uint32_t *key, uint32_t *data) {
    for (int b = 0; b < blocks; b++) { // kernel: encipher
        uint32_t start[16], x[16];
        for (int w = 0; w < 16; w++)
            x[w] = start[w] = w == 12 ? (uint32_t)b : w == 13 ? (uint32_t)nonce : key[w];
        for (int round = 0; round < 10; round++) {
            for (int q = 0; q < 4; q++)
                quarter_round(x, q, 4 + q, 8 + q, 12 + q);
            for (int q = 0; q < 4; q++)
                quarter_round(x, q, 4 + (q + 1) % 4, 8 + (q + 2) % 4, 12 + (q + 3) % 4);
        }
        for (int w = 0; w < 16; w++)
            data[16 * b + w] ^= x[w] + start[w];
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int blocks = argc > 1 ? atoi(argv[1]) : 300000, layers = 5;
    uint32_t *key = malloc(sizeof *key * 16);
    uint32_t *data = malloc(sizeof *data * 16 * blocks);
    for (int i = 0; i < 16; i++)
        key[i] = 4294967296.0 * uniform();
    for (int i = 0; i < 16 * blocks; i++)
        data[i] = 4294967296.0 * uniform();

    for (int nonce = 0; nonce < layers; nonce++)
        encipher(blocks, nonce, key, data);

    double checksum = 0;
    for (int i = 0; i < 16 * blocks; i++) {
        double element = data[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(key);
    free(data);
    return 0;
}
