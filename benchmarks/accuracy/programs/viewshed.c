// Counts the masts that each cell of a terrain can see: a hill ends the line of sight.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int visible(int n, const int *height, int x, int y, int mast_x, int mast_y) {
    int dx = mast_x - x, dy = mast_y - y, steps = abs(dx) > abs(dy) ? abs(dx) : abs(dy);
    int eye = height[y * n + x] + 20, rise = height[mast_y * n + mast_x] + 900 - eye;
    for (int s = 1; s < steps; s++) {
        int ground = height[(y + dy * s / steps) * n + x + dx * s / steps];
        if ((ground - eye) * steps > rise * s)
            return 0;
    }
    return 1;
}

static void cover(int n, int mast_x, int mast_y, const int *height, int *seen) {
    for (int y = 0; y < n; y++) // kernel: cover
        for (int x = 0; x < n; x++)
            seen[y * n + x] += visible(n, height, x, y, mast_x, mast_y);
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int n = 600, masts = 2;
    int *height = calloc(n * n, sizeof *height);
    int *seen = calloc(n * n, sizeof *seen);
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            height[y * n + x] = (int)(800 + 400 * sin(0.013 * x) * cos(0.017 * y) +
                                      70 * sin(0.05 * x + 0.04 * y) + 8 * uniform());

    for (int mast = 0; mast < masts; mast++) {
        int mast_x = (int)(n * uniform());
        int mast_y = (int)(n * uniform());
        cover(n, mast_x, mast_y, height, seen);
    }

    double checksum = 0;
    for (int i = 0; i < n * n; i++) {
        double element = seen[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(height);
    free(seen);
    return 0;
}
