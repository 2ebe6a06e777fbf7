// Finds each node's distance from the end of a linked list, by pointer jumping.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int n = 1500000;
    int *order = calloc(n, sizeof *order);
    int *next = calloc(n, sizeof *next);
    int *rank = calloc(n, sizeof *rank);
    int *next_after = calloc(n, sizeof *next_after);
    int *rank_after = calloc(n, sizeof *rank_after);
    for (int i = 0; i < n; i++) {
        int j = (int)((i + 1) * uniform());
        order[i] = order[j];
        order[j] = i;
    }
    for (int i = 0; i < n; i++) {
        next[order[i]] = order[i < n - 1 ? i + 1 : i];
        rank[order[i]] = i < n - 1;
    }

    for (int reach = 1; reach < n; reach *= 2) {
        for (int i = 0; i < n; i++) { // kernel: jump
            rank_after[i] = rank[i] + rank[next[i]];
            next_after[i] = next[next[i]];
        }
        int *old_next = next;
        next = next_after;
        next_after = old_next;
        int *old_rank = rank;
        rank = rank_after;
        rank_after = old_rank;
    }

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = rank[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(order);
    free(next);
    free(rank);
    free(next_after);
    free(rank_after);
    return 0;
}
