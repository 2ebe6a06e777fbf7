#include "port.h"

#define RATES 60

__global__ void evolve(int paths, int steps, const float *initial, const float *volatility,
                       const float *shock, float *value) {
    int p = thread_index();
    if (p >= paths)
        return;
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

double run_port() {
    int paths = 32000, steps = 40;
    auto initial = allocate<float>(RATES);
    auto volatility = allocate<float>(RATES);
    auto shock = allocate<float>(paths * steps);
    auto value = allocate<float>(paths);
    for (int i = 0; i < RATES; i++)
        initial[i] = 0.04 + 0.02 * uniform();
    for (int i = 0; i < RATES; i++)
        volatility[i] = 0.15 + 0.1 * uniform();
    for (int i = 0; i < paths * steps; i++)
        shock[i] = 3.46 * (uniform() - 0.5);

    Mirror d_initial(initial, RATES);
    Mirror d_volatility(volatility, RATES);
    Mirror d_shock(shock, paths * steps);
    Mirror d_value(value, paths);
    copy_in(d_initial, d_volatility, d_shock);
    launch(evolve, paths, paths, steps, d_initial, d_volatility, d_shock, d_value);
    copy_out(d_value);

    return checksum(paths, [&](int i) { return value[i]; });
}
