#include "port.h"

template <class T> __device__ T greater(T a, T b) {
    return a < b ? b : a;
}

__device__ double draw(std::uint64_t &state) {
    std::uint64_t z = state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return ((z >> 11) + 0.5) / 9007199254740992.0;
}

__device__ double normal(std::uint64_t &state) {
    double x, y, r;
    do {
        x = 2 * draw(state) - 1;
        y = 2 * draw(state) - 1;
        r = x * x + y * y;
    } while (r >= 1);
    return x * std::sqrt(-2 * std::log(r) / r);
}

__device__ double claim_size(double shape, std::uint64_t &state) {
    const double d = shape - 1.0 / 3, c = 1 / std::sqrt(9 * d);
    for (;;) {
        const double x = normal(state), t = 1 + c * x, v = t * t * t;
        if (v > 0 && std::log(draw(state)) < x * x / 2 + d - d * v + d * std::log(v))
            return d * v;
    }
}

__global__ void simulate(int policies, int year, const double *frequency, const double *shape,
                         double *paid) {
    int p = thread_index();
    if (p >= policies)
        return;
    std::uint64_t state = std::uint64_t(year) << 32 | p;
    double total = 0;
    for (double t = -std::log(draw(state)); t < frequency[p]; t -= std::log(draw(state)))
        total += greater(claim_size(shape[p], state) - 0.5, 0.0);
    paid[p] += total;
}

double run_port() {
    const int policies = 200000, years = 21;
    std::vector<double> frequency(policies);
    std::vector<double> shape(policies);
    std::vector<double> paid(policies);
    for (int p = 0; p < policies; p++) {
        frequency[p] = 0.3 / std::pow(uniform() + 0.002, 0.8);
        shape[p] = 1 + 3 * uniform();
    }

    Mirror d_frequency(frequency);
    Mirror d_shape(shape);
    Mirror d_paid(paid);
    copy_in(d_frequency, d_shape, d_paid);
    for (int year = 0; year < years; year++)
        launch(simulate, policies, policies, year, d_frequency, d_shape, d_paid);
    copy_out(d_paid);

    return checksum(policies, [&](int i) { return paid[i]; });
}
