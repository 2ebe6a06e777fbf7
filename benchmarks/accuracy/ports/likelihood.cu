#include "port.h"

constexpr int dims = 5;

struct Component {
    double weight, mean[dims], precision[dims];
};

__global__ void log_likelihood(double *result, int n, int parts, double scale,
                               const Component *mixture, const float *samples) {
    int i = thread_index();
    double total = 0;
    if (i < n) {
        double density = 0;
        for (int c = 0; c < parts; c++) {
            double exponent = 0;
            for (int d = 0; d < dims; d++) {
                const double offset = samples[d * n + i] - mixture[c].mean[d];
                exponent += offset * offset * mixture[c].precision[d];
            }
            density += mixture[c].weight * std::exp(-scale * exponent);
        }
        total += std::log(density);
    }
    sum_over_group(result, total);
}

double run_port() {
    const int n = 300000, parts = 10, trials = 10;
    std::vector<Component> mixture(parts);
    std::vector<float> samples(dims * n);
    std::vector<double> fit(trials);
    for (Component &component : mixture) {
        component.weight = 0.1 * uniform();
        for (int d = 0; d < dims; d++) {
            component.mean[d] = uniform();
            component.precision[d] = 1 + uniform();
        }
    }
    for (int i = 0; i < dims * n; i++)
        samples[i] = uniform();

    Mirror d_mixture(mixture);
    Mirror d_samples(samples);
    copy_in(d_mixture, d_samples);
    for (int trial = 0; trial < trials; trial++)
        fit[trial] = reduce(log_likelihood, n, n, parts, 0.5 + trial, d_mixture, d_samples);

    return checksum(trials, [&](int i) { return fit[i]; });
}
