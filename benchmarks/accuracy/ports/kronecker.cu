#include "port.h"

__global__ void add_product(int m, int n, int term, const double *__restrict__ a,
                            const double *__restrict__ b, double *__restrict__ h) {
    int id = thread_index();
    if (id >= m * n * m * n)
        return;
    int i = id / n / m / n, k = id / n / m % n, j = id / n % m, l = id % n;
    h[(i * n + k) * m * n + j * n + l] += a[(term * m + i) * m + j] * b[(term * n + k) * n + l];
}

double run_port() {
    int m = 48, n = 40, terms = 80;
    auto a = allocate<double>(terms * m * m);
    auto b = allocate<double>(terms * n * n);
    auto h = allocate<double>(m * n * m * n);
    for (int i = 0; i < terms * m * m; i++)
        a[i] = uniform() - 0.5;
    for (int i = 0; i < terms * n * n; i++)
        b[i] = uniform() - 0.5;

    Mirror d_a(a, terms * m * m);
    Mirror d_b(b, terms * n * n);
    Mirror d_h(h, m * n * m * n);
    copy_in(d_a, d_b, d_h);
    for (int term = 0; term < terms; term++)
        launch(add_product, m * n * m * n, m, n, term, d_a, d_b, d_h);
    copy_out(d_h);

    return checksum(m * n * m * n, [&](int i) { return h[i]; });
}
