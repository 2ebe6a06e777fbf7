#include "port.h"

constexpr int n = 80, cycles = 22;

__global__ void coarsen(int m, const double *__restrict__ fine, double *__restrict__ coarse) {
    int id = thread_index();
    if (id >= m * m * m)
        return;
    int k = id / (m * m), j = id / m % m, i = id % m;
    double total = 0;
    for (int z = 0; z < 2; z++)
        for (int y = 0; y < 2; y++)
            for (int x = 0; x < 2; x++)
                total += fine[((2 * k + z) * 2 * m + 2 * j + y) * 2 * m + 2 * i + x];
    coarse[((k + 1) * (m + 2) + j + 1) * (m + 2) + i + 1] = 0.125 * total;
}

__global__ void correct(int m, const double *__restrict__ coarse, double *__restrict__ fine) {
    int id = thread_index();
    if (id >= 2 * m * 2 * m * 2 * m)
        return;
    int k = id / (2 * m * 2 * m), j = id / (2 * m) % (2 * m), i = id % (2 * m);
    int row = m + 2, plane = row * row, c = (k / 2 + 1) * plane + (j / 2 + 1) * row + i / 2 + 1;
    fine[id] -=
        0.025 * (coarse[c] + coarse[c + 2 * (i % 2) - 1] + coarse[c + (2 * (j % 2) - 1) * row] +
                 coarse[c + (2 * (k % 2) - 1) * plane]);
}

double run_port() {
    auto fine = allocate<double>(8 * n * n * n);
    auto coarse = allocate<double>((n + 2) * (n + 2) * (n + 2));
    for (int i = 0; i < 8 * n * n * n; i++)
        fine[i] = uniform();
    for (int i = 0; i < (n + 2) * (n + 2) * (n + 2); i++)
        coarse[i] = 0;

    Mirror d_fine(fine, 8 * n * n * n);
    Mirror d_coarse(coarse, (n + 2) * (n + 2) * (n + 2));
    copy_in(d_fine, d_coarse);
    for (int round = 0; round < cycles; round++) {
        launch(coarsen, n * n * n, n, d_fine, d_coarse);
        launch(correct, 2 * n * 2 * n * 2 * n, n, d_coarse, d_fine);
    }
    copy_out(d_fine);

    return checksum(8 * n * n * n, [&](int i) { return fine[i]; });
}
