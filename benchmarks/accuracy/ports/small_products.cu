#include "port.h"

__global__ void multiply(int batch, int m, const double *a, const double *b, double *c) {
    int id = thread_index();
    if (id >= batch * m * m)
        return;
    int e = id / (m * m), i = id / m % m, j = id % m;
    double total = 0;
    for (int k = 0; k < m; k++)
        total += a[(e * m + i) * m + k] * b[(e * m + k) * m + j];
    c[(e * m + i) * m + j] = 0.5 * c[(e * m + i) * m + j] + total;
}

double run_port() {
    int m = 7, batch = 30000, rounds = 30;
    auto a = allocate<double>(batch * m * m);
    auto b = allocate<double>(batch * m * m);
    auto c = allocate<double>(batch * m * m);
    for (int i = 0; i < batch * m * m; i++)
        a[i] = uniform();
    for (int i = 0; i < batch * m * m; i++)
        b[i] = uniform();

    Mirror d_a(a, batch * m * m);
    Mirror d_b(b, batch * m * m);
    Mirror d_c(c, batch * m * m);
    copy_in(d_a, d_b, d_c);
    for (int round = 0; round < rounds; round++)
        launch(multiply, batch * m * m, batch, m, d_a, d_b, d_c);
    copy_out(d_c);

    return checksum(batch * m * m, [&](int i) { return c[i]; });
}
