#include "port.h"

enum { BATCH = 16, INPUTS = 64, HIDDEN = 192 };

__device__ float dot(int n, const float *a, const float *b) {
    float total = 0;
    for (int k = 0; k < n; k++)
        total += a[k] * b[k];
    return total;
}

__device__ float sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

__global__ void project(int t, const float *input, const float *hidden, const float *wx,
                        const float *wh, const float *bias, float *gates) {
    int id = thread_index();
    if (id >= BATCH * (4 * HIDDEN))
        return;
    int b = id / (4 * HIDDEN), g = id % (4 * HIDDEN);
    gates[b * 4 * HIDDEN + g] = bias[g] +
                                dot(INPUTS, wx + g * INPUTS, input + (t * BATCH + b) * INPUTS) +
                                dot(HIDDEN, wh + g * HIDDEN, hidden + b * HIDDEN);
}

__global__ void update_cells(const float *gates, float *cell, float *hidden) {
    int id = thread_index();
    if (id >= BATCH * HIDDEN)
        return;
    int b = id / HIDDEN, j = id % HIDDEN;
    const float *g = gates + b * 4 * HIDDEN + j;
    float c = sigmoid(g[0]) * cell[b * HIDDEN + j] + sigmoid(g[HIDDEN]) * tanhf(g[2 * HIDDEN]);
    cell[b * HIDDEN + j] = c;
    hidden[b * HIDDEN + j] = sigmoid(g[3 * HIDDEN]) * tanhf(c);
}

double run_port() {
    int length = 150;
    auto input = allocate<float>(length * BATCH * INPUTS);
    auto wx = allocate<float>(4 * HIDDEN * INPUTS);
    auto wh = allocate<float>(4 * HIDDEN * HIDDEN);
    auto bias = allocate<float>(4 * HIDDEN);
    auto gates = allocate<float>(BATCH * 4 * HIDDEN);
    auto cell = allocate<float>(BATCH * HIDDEN);
    auto hidden = allocate<float>(BATCH * HIDDEN);
    for (int i = 0; i < length * BATCH * INPUTS; i++)
        input[i] = 2 * uniform() - 1;
    for (int i = 0; i < 4 * HIDDEN * INPUTS; i++)
        wx[i] = 0.3 * (uniform() - 0.5);
    for (int i = 0; i < 4 * HIDDEN * HIDDEN; i++)
        wh[i] = 0.15 * (uniform() - 0.5);
    for (int i = 0; i < 4 * HIDDEN; i++)
        bias[i] = uniform() - 0.5;

    Mirror d_input(input, length * BATCH * INPUTS);
    Mirror d_wx(wx, 4 * HIDDEN * INPUTS);
    Mirror d_wh(wh, 4 * HIDDEN * HIDDEN);
    Mirror d_bias(bias, 4 * HIDDEN);
    Mirror d_gates(gates, BATCH * 4 * HIDDEN);
    Mirror d_cell(cell, BATCH * HIDDEN);
    Mirror d_hidden(hidden, BATCH * HIDDEN);
    copy_in(d_input, d_wx, d_wh, d_bias, d_cell, d_hidden);
    for (int t = 0; t < length; t++) {
        launch(project, BATCH * (4 * HIDDEN), t, d_input, d_hidden, d_wx, d_wh, d_bias, d_gates);
        launch(update_cells, BATCH * HIDDEN, d_gates, d_cell, d_hidden);
    }
    copy_out(d_hidden);

    return checksum(BATCH * HIDDEN, [&](int i) { return hidden[i]; });
}
