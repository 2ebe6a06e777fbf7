#include "port.h"

constexpr int n = 2000, steps = 20;

__global__ void fold(const double *__restrict__ full, double *__restrict__ packed) {
    int j = 1 + thread_index();
    if (j >= n + 1)
        return;
    for (int i = 1; i <= j; i++) {
        packed[i + j * (j - 1) / 2 - 1] =
            0.3 * packed[i + j * (j - 1) / 2 - 1] +
            0.35 * (full[(j - 1) * n + i - 1] + full[(i - 1) * n + j - 1]);
    }
}

__global__ void expand(const double *__restrict__ packed, double *__restrict__ full) {
    int id = thread_index();
    if (id >= n * n)
        return;
    int j = 1 + id / n, i = 1 + id % n;
    if (i <= j) {
        full[(j - 1) * n + i - 1] = packed[i + j * (j - 1) / 2 - 1];
    } else {
        full[(j - 1) * n + i - 1] = packed[j + i * (i - 1) / 2 - 1];
    }
}

double run_port() {
    auto full = allocate<double>(n * n);
    auto packed = allocate<double>(n * (n + 1) / 2);
    for (int j = 1; j <= n; j++) {
        for (int i = 1; i <= n; i++) {
            full[(j - 1) * n + i - 1] = uniform();
        }
    }
    std::fill_n(packed, n * (n + 1) / 2, 0);

    Mirror d_full(full, n * n);
    Mirror d_packed(packed, n * (n + 1) / 2);
    copy_in(d_full, d_packed);
    for (int step = 1; step <= steps; step++) {
        launch(fold, n, d_full, d_packed);
        launch(expand, n * n, d_packed, d_full);
    }
    copy_out(d_full);

    return checksum(n * n, [&](int i) { return full[i]; });
}
