#include "port.h"

constexpr int n = 16, fields = 5, blocks = 240, steps = 90;

__device__ int at(int i, int row, int f, int b) {
    return ((b * fields + f) * n * n + row) * (n + 4) + i;
}

__global__ void fill_ghosts(int count, double *__restrict__ q) {
    int id = thread_index();
    if (id >= count * fields * n * n * 2)
        return;
    int b = id / (fields * n * n * 2), f = id / (n * n * 2) % fields, row = id / 2 % (n * n),
        g = id % 2;
    q[at(g, row, f, b)] = q[at(n + g, row, f, (b + count - 1) % count)];
    q[at(n + 2 + g, row, f, b)] = q[at(2 + g, row, f, (b + 1) % count)];
}

double run_port() {
    auto q = allocate<double>((n + 4) * n * n * fields * blocks);
    for (int i = 0; i < (n + 4) * n * n * fields * blocks; i++)
        q[i] = uniform();

    Mirror d_q(q, (n + 4) * n * n * fields * blocks);
    copy_in(d_q);
    for (int step = 0; step < steps; step++)
        launch(fill_ghosts, blocks * fields * n * n * 2, blocks, d_q);
    copy_out(d_q);

    return checksum((n + 4) * n * n * fields * blocks, [&](int i) { return q[i]; });
}
