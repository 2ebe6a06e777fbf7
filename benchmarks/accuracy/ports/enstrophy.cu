#include "port.h"

constexpr int n = 130, trials = 40;

__global__ void sum_curl(double *result, int m, double s, const double *__restrict__ u) {
    int id = thread_index();
    double total = 0;
    if (id < (m - 2) * (m - 2) * (m - 2)) {
        int k = 1 + id / ((m - 2) * (m - 2)), j = 1 + id / (m - 2) % (m - 2), i = 1 + id % (m - 2);
        int c = 3 * ((k * m + j) * m + i), row = 3 * m, plane = 3 * m * m;
        double x = u[c + row + 2] - u[c - row + 2] - s * (u[c + plane + 1] - u[c - plane + 1]);
        double y = s * (u[c + plane] - u[c - plane]) - u[c + 5] + u[c - 1];
        double z = u[c + 4] - u[c - 2] - u[c + row] + u[c - row];
        total += x * x + y * y + z * z;
    }
    sum_over_group(result, total);
}

double run_port() {
    auto u = allocate<double>(3 * n * n * n);
    auto totals = allocate<double>(trials);
    for (int i = 0; i < 3 * n * n * n; i++)
        u[i] = uniform();

    Mirror d_u(u, 3 * n * n * n);
    copy_in(d_u);
    for (int trial = 1; trial <= trials; trial++)
        totals[trial - 1] = reduce(sum_curl, (n - 2) * (n - 2) * (n - 2), n, 1 + 0.1 * trial, d_u);

    return checksum(trials, [&](int i) { return totals[i]; });
}
