// First arrival times through a medium of varying speed, by repeated upwind updates.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static float lower(float a, float b) {
    return a < b ? a : b;
}

static void update(int n, const float *slowness, const float *arrival, float *next) {
    for (int y = 1; y < n - 1; y++) // kernel: update
        for (int x = 1; x < n - 1; x++) {
            int c = y * n + x;
            float a = lower(arrival[c - 1], arrival[c + 1]),
                  b = lower(arrival[c - n], arrival[c + n]), s = slowness[c];
            float t = fabsf(a - b) >= s ? lower(a, b) + s
                                        : (a + b + sqrtf(2 * s * s - (a - b) * (a - b))) / 2;
            next[c] = lower(arrival[c], t);
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int n = 640, sweeps = 300;
    float *slowness = calloc(n * n, sizeof *slowness);
    float *arrival = calloc(n * n, sizeof *arrival);
    float *next = calloc(n * n, sizeof *next);
    for (int c = 0; c < n * n; c++) {
        slowness[c] = 1 + 0.5 * sin(0.02 * (c / n)) + 0.2 * uniform();
        arrival[c] = next[c] = c % n % 160 == 80 && c / n % 160 == 80 ? 0 : 1000;
    }

    for (int sweep = 0; sweep < sweeps; sweep++) {
        update(n, slowness, arrival, next);
        float *old_arrival = arrival;
        arrival = next;
        next = old_arrival;
    }

    double checksum = 0;
    for (int i = 0; i < n * n; i++) {
        double element = arrival[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(slowness);
    free(arrival);
    free(next);
    return 0;
}
