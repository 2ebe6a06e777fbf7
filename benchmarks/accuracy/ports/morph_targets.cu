#include "port.h"

__global__ void reset(int values, const float *neutral, float *posed) {
    int i = thread_index();
    if (i >= values)
        return;
    posed[i] = neutral[i];
}

__global__ void add_target(int values, int target, float weight, const std::int16_t *offsets,
                           float *posed) {
    int i = thread_index();
    if (i >= values)
        return;
    posed[i] += weight * offsets[target * values + i];
}

double run_port() {
    const int values = 6 * 60000, targets = 40, frames = 180;
    std::vector<float> neutral(values);
    std::vector<float> posed(values);
    std::vector<std::int16_t> offsets(targets * values);
    for (float &x : neutral)
        x = uniform();
    for (std::int16_t &x : offsets)
        x = int(4000 * (uniform() - 0.5));

    Mirror d_neutral(neutral);
    Mirror d_posed(posed);
    Mirror d_offsets(offsets);
    copy_in(d_neutral, d_offsets);
    for (int frame = 0; frame < frames; frame++) {
        launch(reset, values, values, d_neutral, d_posed);
        for (int target = 0; target < targets; target++) {
            const float weight = 1e-4 * (std::sin(0.1 * frame + target) - 0.3);
            if (weight > 0)
                launch(add_target, values, values, target, weight, d_offsets, d_posed);
        }
    }
    copy_out(d_posed);

    return checksum(values, [&](int i) { return posed[i]; });
}
