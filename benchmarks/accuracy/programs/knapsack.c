// The 0/1 knapsack: each item makes a new row of best values from the last.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int capacity = 60000, items = 6000;
    int *best = calloc(capacity + 1, sizeof *best);
    int *next = calloc(capacity + 1, sizeof *next);

    for (int item = 0; item < items; item++) {
        int weight = 20 + (int)(900 * uniform());
        int value = weight + (int)(300 * uniform());
        for (int c = 0; c < capacity + 1; c++) { // kernel: consider
            int with = c >= weight ? best[c - weight] + value : 0;
            next[c] = with > best[c] ? with : best[c];
        }
        int *old_best = best;
        best = next;
        next = old_best;
    }

    double checksum = 0;
    for (int i = 0; i < capacity + 1; i++) {
        double element = best[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(best);
    free(next);
    return 0;
}
