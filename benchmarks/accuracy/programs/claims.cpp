// Simulates a year's insurance claims: a Poisson count of gamma sizes, by rejection.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

static double draw(std::uint64_t &state) {
    std::uint64_t z = state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return ((z >> 11) + 0.5) / 9007199254740992.0;
}

static double normal(std::uint64_t &state) {
    double x, y, r;
    do {
        x = 2 * draw(state) - 1;
        y = 2 * draw(state) - 1;
        r = x * x + y * y;
    } while (r >= 1);
    return x * std::sqrt(-2 * std::log(r) / r);
}

static double claim_size(double shape, std::uint64_t &state) {
    const double d = shape - 1.0 / 3, c = 1 / std::sqrt(9 * d);
    for (;;) {
        const double x = normal(state), t = 1 + c * x, v = t * t * t;
        if (v > 0 && std::log(draw(state)) < x * x / 2 + d - d * v + d * std::log(v))
            return d * v;
    }
}

static void simulate(int policies, int year, const std::vector<double> &frequency,
                     const std::vector<double> &shape, std::vector<double> &paid) {
    for (int p = 0; p < policies; p++) { // kernel: simulate
        std::uint64_t state = std::uint64_t(year) << 32 | p;
        double total = 0;
        for (double t = -std::log(draw(state)); t < frequency[p]; t -= std::log(draw(state)))
            total += std::max(claim_size(shape[p], state) - 0.5, 0.0);
        paid[p] += total;
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
    const int policies = 200000, years = 21;
    std::vector<double> frequency(policies);
    std::vector<double> shape(policies);
    std::vector<double> paid(policies);
    for (int p = 0; p < policies; p++) {
        frequency[p] = 0.3 / std::pow(uniform() + 0.002, 0.8);
        shape[p] = 1 + 3 * uniform();
    }

    for (int year = 0; year < years; year++)
        simulate(policies, year, frequency, shape, paid);

    double checksum = 0;
    for (int i = 0; i < policies; i++) {
        double element = paid[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
