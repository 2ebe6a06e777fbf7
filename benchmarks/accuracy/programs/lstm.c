// A recurrent network reads a batch of sequences, one time step after another.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 16, INPUTS = 64, HIDDEN = 192 };

static float dot(int n, const float *a, const float *b) {
    float total = 0;
    for (int k = 0; k < n; k++)
        total += a[k] * b[k];
    return total;
}

static float sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

static void project(int t, const float *input, const float *hidden, const float *wx,
                    const float *wh, const float *bias, float *gates) {
    for (int b = 0; b < BATCH; b++) // kernel: project
        for (int g = 0; g < 4 * HIDDEN; g++)
            gates[b * 4 * HIDDEN + g] =
                bias[g] + dot(INPUTS, wx + g * INPUTS, input + (t * BATCH + b) * INPUTS) +
                dot(HIDDEN, wh + g * HIDDEN, hidden + b * HIDDEN);
}

static void update_cells(const float *gates, float *cell, float *hidden) {
    for (int b = 0; b < BATCH; b++) // kernel: update_cells
        for (int j = 0; j < HIDDEN; j++) {
            const float *g = gates + b * 4 * HIDDEN + j;
            float c =
                sigmoid(g[0]) * cell[b * HIDDEN + j] + sigmoid(g[HIDDEN]) * tanhf(g[2 * HIDDEN]);
            cell[b * HIDDEN + j] = c;
            hidden[b * HIDDEN + j] = sigmoid(g[3 * HIDDEN]) * tanhf(c);
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int length = 150;
    float *input = calloc(length * BATCH * INPUTS, sizeof *input);
    float *wx = calloc(4 * HIDDEN * INPUTS, sizeof *wx);
    float *wh = calloc(4 * HIDDEN * HIDDEN, sizeof *wh);
    float *bias = calloc(4 * HIDDEN, sizeof *bias);
    float *gates = calloc(BATCH * 4 * HIDDEN, sizeof *gates);
    float *cell = calloc(BATCH * HIDDEN, sizeof *cell);
    float *hidden = calloc(BATCH * HIDDEN, sizeof *hidden);
    for (int i = 0; i < length * BATCH * INPUTS; i++)
        input[i] = 2 * uniform() - 1;
    for (int i = 0; i < 4 * HIDDEN * INPUTS; i++)
        wx[i] = 0.3 * (uniform() - 0.5);
    for (int i = 0; i < 4 * HIDDEN * HIDDEN; i++)
        wh[i] = 0.15 * (uniform() - 0.5);
    for (int i = 0; i < 4 * HIDDEN; i++)
        bias[i] = uniform() - 0.5;

    for (int t = 0; t < length; t++) {
        project(t, input, hidden, wx, wh, bias, gates);
        update_cells(gates, cell, hidden);
    }

    double checksum = 0;
    for (int i = 0; i < BATCH * HIDDEN; i++) {
        double element = hidden[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(input);
    free(wx);
    free(wh);
    free(bias);
    free(gates);
    free(cell);
    free(hidden);
    return 0;
}
