// The most base pairs that each stretch of an RNA strand can form, shortest stretches first.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void fold(int n, int span, const char *base, int *pairs) {
    for (int i = 0; i < n - span; i++) { // kernel: fold
        int j = i + span;
        int best = pairs[(i + 1) * n + j - 1] + (span > 3 && base[i] + base[j] == 3);
        for (int k = i; k < j; k++) {
            int split = pairs[i * n + k] + pairs[(k + 1) * n + j];
            if (split > best)
                best = split;
        }
        pairs[i * n + j] = best;
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 1200;
    char *base = malloc(sizeof *base * n);
    int *pairs = calloc(n * n, sizeof *pairs);
    for (int i = 0; i < n; i++)
        base[i] = 4 * uniform();

    for (int span = 1; span < n; span++)
        fold(n, span, base, pairs);

    double checksum = 0;
    for (int i = 0; i < n * n; i++) {
        double element = pairs[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(base);
    free(pairs);
    return 0;
}
