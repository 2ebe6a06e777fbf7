#include "port.h"

__global__ void apply_layer(int batch, int inputs, int outputs, const uint8_t *x,
                            const int8_t *weight, const float *scale, uint8_t *y) {
    int id = thread_index();
    if (id >= batch * outputs)
        return;
    int b = id / outputs, o = id % outputs;
    int32_t total = 0;
    for (int k = 0; k < inputs; k++)
        total += (x[b * inputs + k] - 128) * weight[o * inputs + k];
    int level = 128 + (int)(total * scale[o]);
    y[b * outputs + o] = level < 0 ? 0 : level > 255 ? 255 : level;
}

double run_port() {
    int batch = 720, inputs = 1200, outputs = 2000;
    auto x = allocate<uint8_t>(batch * inputs);
    auto y = allocate<uint8_t>(batch * outputs);
    auto weight = allocate<int8_t>(outputs * inputs);
    auto scale = allocate<float>(outputs);
    for (int i = 0; i < batch * inputs; i++)
        x[i] = 256 * uniform();
    for (int i = 0; i < outputs * inputs; i++)
        weight[i] = 254 * uniform() - 127;
    for (int i = 0; i < outputs; i++)
        scale[i] = 4e-4 * uniform();

    Mirror d_x(x, batch * inputs);
    Mirror d_y(y, batch * outputs);
    Mirror d_weight(weight, outputs * inputs);
    Mirror d_scale(scale, outputs);
    copy_in(d_x, d_weight, d_scale);
    launch(apply_layer, batch * outputs, batch, inputs, outputs, d_x, d_weight, d_scale, d_y);
    copy_out(d_y);

    return checksum(batch * outputs, [&](int i) { return y[i]; });
}
