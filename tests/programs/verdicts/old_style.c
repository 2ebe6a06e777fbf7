// Loops as long-lived code has them: flags in bounds, and scratch that is declared far away.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 60000, SAMPLES = 9, SIDE = 700 };

static unsigned short sorted[SAMPLES];
static int latest[64];
static float chain[16];

__attribute__((noipa)) static void medians(const unsigned short *samples, int *result) {
    int p, k, at;
    for (p = 0; p < N; p++) { // verdict=parallel
        for (k = 0; k < SAMPLES; k++) {
            unsigned short value = samples[k * N + p];
            for (at = k; at > 0 && sorted[at - 1] > value; at--)
                sorted[at] = sorted[at - 1];
            sorted[at] = value;
        }
        result[p] = sorted[SAMPLES / 2];
    }
}

// As small as scratch, and a result.
__attribute__((noipa)) static void last_of_each(const unsigned short *samples) {
    for (int i = 0; i < SAMPLES * N; i++) // verdict=carried cause=memory
        latest[samples[i] % 64] = i;
}

__attribute__((noipa)) static void distances(int is_self, int n, int others, const float *x,
                                             long *bins) {
    for (int i = 0; i < (is_self ? n - 1 : n); i++) { // verdict=reduction
        float here = x[i];
        for (int j = is_self ? i + 1 : 0; j < others; j++) {
            int bin = 0;
            for (float gap = fabsf(here - x[j]); gap > 1; gap /= 2)
                bin++;
            bins[bin]++;
        }
    }
}

// Its loop is entered in the middle, so it uses registers above the code that sets them.
__attribute__((noinline)) static void relax(int links, float rest) {
    for (int k = 1; k < links; k++) {
        float gap = chain[k] - chain[k - 1], slack = gap - rest / sqrtf(gap * gap + 1);
        float share = k == 1 ? 0 : 0.5f;
        chain[k - 1] += share * slack;
        chain[k] -= (1 - share) * slack;
    }
}

__attribute__((noipa)) static void chains(int links, float rest, const float *x, float *ends) {
    for (int c = 0; c < N - links; c++) { // verdict=parallel
        for (int k = 0; k < links; k++)
            chain[k] = x[c + k];
        relax(links, rest);
        ends[c] = chain[links - 1];
    }
}

// A remainder in AVX takes the high half of its floats into a register that is otherwise unused.
__attribute__((noipa)) static void diffuse(int rows, int n, const int *east, const float *restrict c,
                                           float *restrict image) {
    for (int i = 0; i < rows; i++) // verdict=parallel
        for (int j = 0; j < n; j++) {
            float flow = c[i * n + j] * c[i * n + east[j]];
            image[i * n + j] = image[i * n + j] + 0.1 * flow;
        }
}

int main(void) {
    unsigned short *samples = malloc(SAMPLES * N * sizeof *samples);
    int *middle = malloc(N * sizeof *middle);
    float *x = malloc(N * sizeof *x), *ends = calloc(N, sizeof *ends);
    long *bins = calloc(64, sizeof *bins);
    for (unsigned i = 0; i < SAMPLES * N; i++)
        samples[i] = (i * i * 2654435761u) >> 20;
    for (int i = 0; i < N; i++)
        x[i] = samples[i] / 100.0f;
    medians(samples, middle);
    last_of_each(samples);
    distances(1, 1500, 1500, x, bins);
    distances(0, 1500, 1400, x, bins);
    chains(16, 1, x, ends);
    for (int i = 0; i < N; i++)
        middle[i] %= 60;
    for (int step = 0; step < 100; step++)
        diffuse(N / 60, 60, middle, x, ends);

    // The first division needs no load, so GCC peels it, into the block that stores the norm.
    double(*a)[SIDE] = calloc(SIDE, sizeof *a), (*q)[SIDE] = calloc(SIDE, sizeof *q);
    double *volatile hidden = malloc(SIDE * sizeof *hidden), *norms = hidden;
    hidden = *q;
    q = (double(*)[SIDE])hidden;
    for (int k = 0; k < SIDE; k++) {
        norms[k] = sqrt(x[k] + 1);
        for (int i = 0; i < SIDE; i++) // verdict=parallel
            q[i][k] = a[i][k] / norms[k];
    }
    printf("%d %d %ld %g %g\n", middle[77], latest[5], bins[3], ends[99], q[5][6]);
    return 0;
}
