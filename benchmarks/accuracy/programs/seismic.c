// Acoustic waves in three dimensions, with differences of the eighth order.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define RADIUS 4

static void propagate(int n, const float *restrict weight, const float *restrict speed,
                      const float *restrict now, float *restrict next) {
#pragma omp parallel for collapse(3)
    for (int z = RADIUS; z < n - RADIUS; z++) // kernel: propagate
        for (int y = RADIUS; y < n - RADIUS; y++)
            for (int x = RADIUS; x < n - RADIUS; x++) {
                int c = (z * n + y) * n + x;
                float curvature = 3 * weight[0] * now[c];
                for (int r = 1; r <= RADIUS; r++)
                    curvature +=
                        weight[r] * (now[c - r] + now[c + r] + now[c - r * n] + now[c + r * n] +
                                     now[c - r * n * n] + now[c + r * n * n]);
                next[c] = 2 * now[c] - next[c] + speed[c] * curvature;
            }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 168, steps = 4;
    const float differences[] = {-2.847222f, 1.6f, -0.2f, 0.025397f, -0.001786f};
    float *weight = malloc(sizeof *weight * (RADIUS + 1));
    float *speed = malloc(sizeof *speed * n * n * n);
    float *a = malloc(sizeof *a * n * n * n);
    float *b = malloc(sizeof *b * n * n * n);
    for (int i = 0; i < RADIUS + 1; i++)
        weight[i] = differences[i];
    for (int i = 0; i < n * n * n; i++)
        speed[i] = 0.05 + 0.05 * uniform();
    for (int i = 0; i < n * n * n; i++)
        a[i] = b[i] = uniform();

    for (int step = 0; step < steps; step++) {
        propagate(n, weight, speed, a, b);
        propagate(n, weight, speed, b, a);
    }

    double checksum = 0;
    for (int i = 0; i < n * n * n; i++) {
        double element = a[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(weight);
    free(speed);
    free(a);
    free(b);
    return 0;
}
