// Each step copies its state to a small array, updates that in a loop, and copies it back.
#include <array>
#include <cstdio>
#include <vector>
using State = std::array<double, 3>;

static State advanced(State s, const double *rates) {
    for (int i = 0; i < 3; i++)
        s[i] += 0.001 * rates[i] * s[i];
    return s;
}

__attribute__((noipa)) static void in_memory(std::vector<State> &states, const double *rates) {
    for (State &s : states) // verdict=parallel
        for (int t = 0; t < 300; t++) // verdict=carried cause=memory
            s = advanced(s, rates);
}

__attribute__((noipa)) static double in_registers(int steps, int parts, const double *rates) {
    double x = 1, y = 2;
    for (int t = 0; t < steps; t++) { // verdict=carried cause=register
        double pair[2] = {x, y};
        for (int k = 0; k < parts; k++)
            pair[k] *= 1 - 1e-9 * rates[k] * pair[k];
        x = pair[0], y = pair[1];
    }
    return x + y;
}

__attribute__((noipa)) static void first_rate(const double *rates, double *result) {
    *result = rates[0];
}

__attribute__((noipa)) static void set_by_callee(int n, int parts, const double *rates, double *y) {
    for (int i = 0; i < n; i++) { // verdict=parallel
        double terms[3] = {0, 1, 2};
        first_rate(rates, terms);
        for (int k = 0; k < parts; k++)
            y[i] += terms[k] * terms[0];
    }
}

// A check that only throws is no way out of the loop.
__attribute__((noipa)) static void blend(const std::vector<std::vector<double>> &from,
                                         std::vector<std::vector<double>> &to) {
    for (size_t i = 1; i < from.size() - 1; i++) // verdict=parallel
        for (size_t j = 1; j < from[i].size() - 1; j++)
            to.at(i).at(j) = from.at(i - 1).at(j) + from.at(i + 1).at(j) + from[i][j - 1];
}

int main() {
    const double rates[] = {1, 2, 3};
    std::vector<State> states(20000, {1, 1, 1});
    in_memory(states, rates);
    std::vector<double> sums(2000000);
    set_by_callee(sums.size(), 3, rates, sums.data());
    std::vector<std::vector<double>> a(600, std::vector<double>(600, 1)), b = a;
    for (int step = 0; step < 40; step++)
        blend(step % 2 ? a : b, step % 2 ? b : a);
    std::printf("%g %g %g\n", states[7][1], in_registers(5000000, 2, rates), a[9][9]);
}
