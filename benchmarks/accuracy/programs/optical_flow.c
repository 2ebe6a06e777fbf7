// Horn and Schunck's iteration for the motion between two frames.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float u, v;
} Flow;

static void refine(int width, int height, const float *gx, const float *gy, const float *gt,
                   const Flow *old, Flow *flow) {
    for (int y = 1; y < height - 1; y++) // kernel: refine
        for (int x = 1; x < width - 1; x++) {
            int c = y * width + x;
            float u = 0.25f * (old[c - 1].u + old[c + 1].u + old[c - width].u + old[c + width].u);
            float v = 0.25f * (old[c - 1].v + old[c + 1].v + old[c - width].v + old[c + width].v);
            float excess = (gx[c] * u + gy[c] * v + gt[c]) / (0.2f + gx[c] * gx[c] + gy[c] * gy[c]);
            flow[c].u = u - gx[c] * excess;
            flow[c].v = v - gy[c] * excess;
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int width = argc > 1 ? atoi(argv[1]) : 640, height = 480, rounds = 170, n = width * height;
    float *gx = malloc(sizeof *gx * n);
    float *gy = malloc(sizeof *gy * n);
    float *gt = malloc(sizeof *gt * n);
    Flow *a = calloc(n, sizeof *a);
    Flow *b = calloc(n, sizeof *b);
    for (int i = 0; i < n; i++)
        gx[i] = uniform() - 0.5;
    for (int i = 0; i < n; i++)
        gy[i] = uniform() - 0.5;
    for (int i = 0; i < n; i++)
        gt[i] = 0.1 * uniform() - gx[i];

    for (int round = 0; round < rounds; round++) {
        refine(width, height, gx, gy, gt, a, b);
        refine(width, height, gx, gy, gt, b, a);
    }

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = a[i].u + a[i].v;
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(gx);
    free(gy);
    free(gt);
    free(a);
    free(b);
    return 0;
}
