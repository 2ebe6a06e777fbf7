// A bitonic sorting network: each pass compares and exchanges disjoint pairs.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void exchange(int pairs, int run, int distance, float *key) {
    for (int p = 0; p < pairs; p++) { // kernel: exchange
        int low = 2 * p - (p & (distance - 1)), high = low + distance;
        float a = key[low], b = key[high];
        if ((a > b) == ((low & run) == 0)) {
            key[low] = b;
            key[high] = a;
        }
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int bits = argc > 1 ? atoi(argv[1]) : 20, n = 1 << bits;
    float *key = malloc(sizeof *key * n);
    for (int i = 0; i < n; i++)
        key[i] = uniform();

    for (int run = 2; run <= n; run *= 2)
        for (int distance = run / 2; distance > 0; distance /= 2)
            exchange(n / 2, run, distance, key);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = key[i] * i;
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(key);
    return 0;
}
