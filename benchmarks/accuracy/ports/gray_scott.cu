#include "port.h"

constexpr int n = 1100, steps = 45;

__global__ void react(int m, const double *__restrict__ old, double *__restrict__ next) {
    int id = thread_index();
    if (id >= (m - 2) * (m - 2))
        return;
    int j = 1 + id / (m - 2), i = 1 + id % (m - 2);
    int c = 2 * (j * m + i);
    double around[2], u = old[c], v = old[c + 1];
    for (int s = 0; s < 2; s++)
        around[s] = old[c + s - 2] + old[c + s + 2] + old[c + s - 2 * m] + old[c + s + 2 * m];
    next[c] = u + 0.16 * (around[0] - 4 * u) - u * v * v + 0.04 * (1 - u);
    next[c + 1] = v + 0.08 * (around[1] - 4 * v) + u * v * v - 0.09 * v;
}

double run_port() {
    auto a = allocate<double>(2 * n * n);
    auto b = allocate<double>(2 * n * n);
    for (int i = 0; i < 2 * n * n; i++)
        a[i] = b[i] = (0.75 + 0.25 * uniform()) / (i % 2 ? 4 : 1);

    Mirror d_a(a, 2 * n * n);
    Mirror d_b(b, 2 * n * n);
    copy_in(d_a, d_b);
    for (int step = 0; step < steps; step++) {
        launch(react, (n - 2) * (n - 2), n, d_a, d_b);
        launch(react, (n - 2) * (n - 2), n, d_b, d_a);
    }
    copy_out(d_a);

    return checksum(2 * n * n, [&](int i) { return a[i]; });
}
