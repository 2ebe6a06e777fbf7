// The likeliest way into each state of a hidden Markov model, one observation at a time.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define STATES 700
#define SYMBOLS 32

static void observe(int t, const uint8_t *seen, const float *transition, const float *emission,
                    float *cost, short *from) {
    for (int s = 0; s < STATES; s++) { // kernel: observe
        float best = 1e30f;
        int origin = 0;
        for (int r = 0; r < STATES; r++) {
            float through = cost[(t - 1) * STATES + r] + transition[r * STATES + s];
            if (through < best) {
                best = through;
                origin = r;
            }
        }
        cost[t * STATES + s] = best + emission[seen[t] * STATES + s];
        from[t * STATES + s] = origin;
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int length = argc > 1 ? atoi(argv[1]) : 600;
    uint8_t *seen = malloc(sizeof *seen * length);
    float *transition = malloc(sizeof *transition * STATES * STATES);
    float *emission = malloc(sizeof *emission * SYMBOLS * STATES);
    float *cost = calloc(length * STATES, sizeof *cost);
    short *from = calloc(length * STATES, sizeof *from);
    for (int i = 0; i < length; i++)
        seen[i] = SYMBOLS * uniform();
    for (int i = 0; i < STATES * STATES; i++)
        transition[i] = 8 * uniform();
    for (int i = 0; i < SYMBOLS * STATES; i++)
        emission[i] = 4 * uniform();

    for (int t = 1; t < length; t++)
        observe(t, seen, transition, emission, cost, from);

    double checksum = 0;
    for (int i = 0; i < length * STATES; i++) {
        double element = cost[i] + from[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(seen);
    free(transition);
    free(emission);
    free(cost);
    free(from);
    return 0;
}
