// The two parity blocks of a RAID 6 array, eight bytes at a time, as its disks change.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t times_two(uint64_t v) {
    uint64_t high = v & 0x8080808080808080u;
    return (v << 1 & 0xfefefefefefefefeu) ^ (high >> 7) * 0x1d;
}

static void syndromes(int disks, int words, const uint64_t *data, uint64_t *p, uint64_t *q) {
    for (int w = 0; w < words; w++) { // kernel: syndromes
        uint64_t plain = 0, weighted = 0;
        for (int d = disks - 1; d >= 0; d--) {
            uint64_t v = data[d * words + w];
            plain ^= v;
            weighted = times_two(weighted) ^ v;
        }
        p[w] = plain;
        q[w] = weighted;
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int disks = 10, words = 1000000, writes = 32;
    uint64_t *data = calloc(disks * words, sizeof *data);
    uint64_t *p = calloc(words, sizeof *p);
    uint64_t *q = calloc(words, sizeof *q);
    for (int i = 0; i < disks * words; i++)
        data[i] = (uint64_t)(4294967296.0 * uniform()) * 0x9e3779b97f4a7c15u;

    for (int k = 0; k < writes; k++) {
        int disk = k % disks;
        syndromes(disks, words, data, p, q);
        for (int w = 0; w < words; w++) // kernel: overwrite
            data[disk * words + w] += q[w];
    }

    double checksum = 0;
    for (int i = 0; i < words; i++) {
        double element = (p[i] ^ q[i]) >> 44;
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(data);
    free(p);
    free(q);
    return 0;
}
