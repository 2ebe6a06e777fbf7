#include "port.h"

__device__ double by_series(int order, double x) {
    double term = 1;
    for (int k = 1; k <= order; k++)
        term *= x / (2 * k + 1);
    double total = term;
    for (int k = 1; fabs(term) > 1e-15 * fabs(total); k++) {
        term *= -0.5 * x * x / (k * (2 * (order + k) + 1));
        total += term;
    }
    return total;
}

__device__ double upward(int order, double x) {
    double below = cos(x) / x, value = sin(x) / x;
    for (int k = 0; k < order; k++) {
        double above = (2 * k + 1) / x * value - below;
        below = value;
        value = above;
    }
    return value;
}

__global__ void evaluate(int n, const int *order, const double *x, double *value) {
    int i = thread_index();
    if (i >= n)
        return;
    value[i] = x[i] > order[i] ? upward(order[i], x[i]) : by_series(order[i], x[i]);
}

double run_port() {
    int n = 4000000;
    auto order = allocate<int>(n);
    auto x = allocate<double>(n);
    auto value = allocate<double>(n);
    for (int i = 0; i < n; i++)
        order[i] = 30 * uniform();
    for (int i = 0; i < n; i++)
        x[i] = 0.5 + 40 * uniform();

    Mirror d_order(order, n);
    Mirror d_x(x, n);
    Mirror d_value(value, n);
    copy_in(d_order, d_x);
    launch(evaluate, n, n, d_order, d_x, d_value);
    copy_out(d_value);

    return checksum(n, [&](int i) { return value[i]; });
}
