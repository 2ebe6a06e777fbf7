// Counts the assignments that satisfy a Boolean formula, by trying every one.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int count_models(int n, int block, int clauses, const uint32_t *positive,
                        const uint32_t *negative) {
    int models = 0;
    for (int i = 0; i < n; i++) { // kernel: count_models
        uint32_t values = (uint32_t)block * n + i;
        int c = 0;
        while (c < clauses && ((values & positive[c]) | (~values & negative[c])))
            c++;
        models += c == clauses;
    }
    return models;
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int variables = 26, clauses = 60, n = 1 << 20, blocks = 22;
    uint32_t *positive = calloc(clauses, sizeof *positive);
    uint32_t *negative = calloc(clauses, sizeof *negative);
    int *found = calloc(blocks, sizeof *found);
    for (int c = 0; c < clauses; c++)
        for (int k = 0; k < 4; k++) {
            uint32_t bit = 1u << (int)(variables * uniform());
            if (uniform() < 0.5)
                positive[c] |= bit;
            else
                negative[c] |= bit;
        }

    for (int block = 0; block < blocks; block++)
        found[block] = count_models(n, block, clauses, positive, negative);

    double checksum = 0;
    for (int i = 0; i < blocks; i++) {
        double element = found[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(positive);
    free(negative);
    free(found);
    return 0;
}
