#include "port.h"

#define VECTORS 6

__global__ void multiply(int n, int half, const double *__restrict__ band,
                         const double *__restrict__ x, double *__restrict__ y) {
    int id = thread_index();
    if (id >= n * VECTORS)
        return;
    int i = id / VECTORS, v = id % VECTORS;
    int first = i < half ? 0 : i - half, last = i + half < n ? i + half : n - 1;
    double total = 0;
    for (int j = first; j <= last; j++)
        total += band[i * (2 * half + 1) + j - i + half] * x[j * VECTORS + v];
    y[i * VECTORS + v] = total;
}

double run_port() {
    int n = 60000, half = 22, rounds = 12;
    auto band = allocate<double>(n * (2 * half + 1));
    auto x = allocate<double>(n * VECTORS);
    auto y = allocate<double>(n * VECTORS);
    for (int i = 0; i < n * (2 * half + 1); i++)
        band[i] = uniform() / half;
    for (int i = 0; i < n * VECTORS; i++)
        x[i] = uniform();

    Mirror d_band(band, n * (2 * half + 1));
    Mirror d_x(x, n * VECTORS);
    Mirror d_y(y, n * VECTORS);
    copy_in(d_band, d_x);
    for (int round = 0; round < rounds; round++) {
        launch(multiply, n * VECTORS, n, half, d_band, d_x, d_y);
        launch(multiply, n * VECTORS, n, half, d_band, d_y, d_x);
    }
    copy_out(d_x);

    return checksum(n * VECTORS, [&](int i) { return x[i]; });
}
