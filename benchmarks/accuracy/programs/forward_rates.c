// Evolves a curve of forward interest rates along each path, and values a cap on it.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define RATES 60

static void evolve(int paths, int steps, const float *initial, const float *volatility,
                   const float *shock, float *value) {
    for (int p = 0; p < paths; p++) { // kernel: evolve
        float rate[RATES], discount = 1, paid = 0;
        for (int i = 0; i < RATES; i++)
            rate[i] = initial[i];
        for (int step = 0; step < steps; step++) {
            float drift = 0, z = 0.5f * shock[p * steps + step];
            for (int i = step + 1; i < RATES; i++) {
                float v = volatility[i - step - 1];
                drift += 0.25f * v * rate[i] / (1 + 0.25f * rate[i]);
                rate[i] *= expf(0.25f * v * (drift - 0.5f * v) + v * z);
            }
        }
        for (int i = 0; i < RATES; i++) {
            discount /= 1 + 0.25f * rate[i];
            paid += rate[i] > 0.05f ? discount * (rate[i] - 0.05f) : 0;
        }
        value[p] = paid;
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int paths = argc > 1 ? atoi(argv[1]) : 32000, steps = 40;
    float *initial = malloc(sizeof *initial * RATES);
    float *volatility = malloc(sizeof *volatility * RATES);
    float *shock = malloc(sizeof *shock * paths * steps);
    float *value = malloc(sizeof *value * paths);
    for (int i = 0; i < RATES; i++)
        initial[i] = 0.04 + 0.02 * uniform();
    for (int i = 0; i < RATES; i++)
        volatility[i] = 0.15 + 0.1 * uniform();
    for (int i = 0; i < paths * steps; i++)
        shock[i] = 3.46 * (uniform() - 0.5);

    evolve(paths, steps, initial, volatility, shock, value);

    double checksum = 0;
    for (int i = 0; i < paths; i++) {
        double element = value[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(initial);
    free(volatility);
    free(shock);
    free(value);
    return 0;
}
