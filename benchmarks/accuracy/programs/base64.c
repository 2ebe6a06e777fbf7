// Turns each three bytes into four characters, through a table.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void encode(int groups, const char *alphabet, const uint8_t *bytes, char *text) {
    for (int g = 0; g < groups; g++) { // kernel: encode
        uint32_t word = bytes[3 * g] << 16 | bytes[3 * g + 1] << 8 | bytes[3 * g + 2];
        text[4 * g] = alphabet[word >> 18];
        text[4 * g + 1] = alphabet[word >> 12 & 63];
        text[4 * g + 2] = alphabet[word >> 6 & 63];
        text[4 * g + 3] = alphabet[word & 63];
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int groups = argc > 1 ? atoi(argv[1]) : 3000000, rounds = 44;
    uint8_t *bytes = malloc(sizeof *bytes * 3 * groups);
    char *alphabet = malloc(sizeof *alphabet * 64);
    char *text = malloc(sizeof *text * 4 * groups);
    for (int i = 0; i < 3 * groups; i++)
        bytes[i] = 256 * uniform();
    for (int i = 0; i < 64; i++)
        alphabet[i] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[i];

    for (int round = 0; round < rounds; round++)
        encode(groups, alphabet, bytes, text);

    double checksum = 0;
    for (int i = 0; i < 4 * groups; i++) {
        double element = text[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(bytes);
    free(alphabet);
    free(text);
    return 0;
}
