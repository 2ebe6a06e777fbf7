// The log-likelihood of single-precision samples under a mixture of Gaussians, at several scales.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int dims = 5;

struct Component {
    double weight, mean[dims], precision[dims];
};

static double log_likelihood(int n, int parts, double scale, const std::vector<Component> &mixture,
                             const std::vector<float> &samples) {
    double total = 0;
    for (int i = 0; i < n; i++) { // kernel: log_likelihood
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
    return total;
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 300000, parts = 10, trials = 10;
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

    for (int trial = 0; trial < trials; trial++)
        fit[trial] = log_likelihood(n, parts, 0.5 + trial, mixture, samples);

    double checksum = 0;
    for (int i = 0; i < trials; i++) {
        double element = fit[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
