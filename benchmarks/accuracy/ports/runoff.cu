#include "port.h"

template <class T> __device__ T square(T x) {
    return x * x;
}

constexpr int sets = 1400, days = 7300;

__global__ void simulate(const double *__restrict__ rain, const double *__restrict__ warmth,
                         const double *__restrict__ observed, const double *__restrict__ trial,
                         double *__restrict__ misfit) {
    int s = 1 + thread_index();
    if (s >= sets + 1)
        return;
    double snow, soil, store[3], water, melt, recharge, outflow, total;
    snow = 0;
    soil = 50;
    total = 0;
    for (int k = 1; k <= 3; k++) {
        store[k - 1] = 0;
    }
    for (int d = 1; d <= days; d++) {
        if (warmth[d - 1] < 0) {
            snow = snow + rain[d - 1];
            water = 0;
        } else {
            melt = std::fmin(snow, trial[(s - 1) * 5] * warmth[d - 1]);
            snow = snow - melt;
            water = rain[d - 1] + melt;
        }
        recharge =
            water * std::pow(std::fmin(soil / trial[(s - 1) * 5 + 1], 1.0), trial[(s - 1) * 5 + 2]);
        soil = (soil + water - recharge) *
               (1 - trial[(s - 1) * 5 + 3] * std::fmax(warmth[d - 1], 0.0));
        outflow = recharge;
        for (int k = 1; k <= 3; k++) {
            store[k - 1] = store[k - 1] + outflow;
            outflow = trial[(s - 1) * 5 + 4] * store[k - 1];
            store[k - 1] = store[k - 1] - outflow;
        }
        total = total + square(outflow - observed[d - 1]);
    }
    misfit[s - 1] = total / days;
}

double run_port() {
    auto rain = allocate<double>(days);
    auto warmth = allocate<double>(days);
    auto observed = allocate<double>(days);
    auto trial = allocate<double>(5 * sets);
    auto misfit = allocate<double>(sets);
    for (int d = 1; d <= days; d++) {
        rain[d - 1] = std::fmax(0.0, 30 * uniform() - 18);
        warmth[d - 1] = 3 + 12 * std::sin(0.0172 * d) + 6 * uniform();
        observed[d - 1] = 3 * uniform();
    }
    for (int s = 1; s <= sets; s++) {
        trial[(s - 1) * 5] = 1 + 4 * uniform();
        trial[(s - 1) * 5 + 1] = 100 + 300 * uniform();
        trial[(s - 1) * 5 + 2] = 1 + 3 * uniform();
        trial[(s - 1) * 5 + 3] = 1e-3 + 1e-3 * uniform();
        trial[(s - 1) * 5 + 4] = 0.1 + 0.5 * uniform();
    }

    Mirror d_rain(rain, days);
    Mirror d_warmth(warmth, days);
    Mirror d_observed(observed, days);
    Mirror d_trial(trial, 5 * sets);
    Mirror d_misfit(misfit, sets);
    copy_in(d_rain, d_warmth, d_observed, d_trial);
    launch(simulate, sets, d_rain, d_warmth, d_observed, d_trial, d_misfit);
    copy_out(d_misfit);

    return checksum(sets, [&](int i) { return misfit[i]; });
}
