#include "port.h"

__global__ void affinities(int rows, int columns, const float *from, const float *to,
                           float *affinity) {
    int id = thread_index();
    if (id >= rows * columns)
        return;
    int i = id / columns, j = id % columns;
    const float dx = from[2 * i] - to[2 * j], dy = from[2 * i + 1] - to[2 * j + 1];
    affinity[i * columns + j] = std::exp(-20 * (dx * dx + dy * dy));
}

__global__ void scale_rows(int rows, int columns, const float *affinity, const float *v, float *u) {
    int i = thread_index();
    if (i >= rows)
        return;
    float total = 0;
    for (int j = 0; j < columns; j++)
        total += affinity[i * columns + j] * v[j];
    u[i] = 1 / (rows * total);
}

__global__ void scale_columns(int rows, int columns, const float *affinity, const float *u,
                              float *v) {
    int j = thread_index();
    if (j >= columns)
        return;
    float total = 0;
    for (int i = 0; i < rows; i++)
        total += affinity[i * columns + j] * u[i];
    v[j] = 1 / (columns * total);
}

double run_port() {
    const int rows = 1500, columns = 1100, rounds = 60;
    std::vector<float> from(2 * rows);
    std::vector<float> to(2 * columns);
    std::vector<float> affinity(rows * columns);
    std::vector<float> u(rows);
    std::vector<float> v(columns);
    for (float &x : from)
        x = uniform();
    for (float &x : to)
        x = 0.2 + 0.7 * uniform();
    for (float &x : v)
        x = 1;

    Mirror d_from(from);
    Mirror d_to(to);
    Mirror d_affinity(affinity);
    Mirror d_u(u);
    Mirror d_v(v);
    copy_in(d_from, d_to, d_v);
    launch(affinities, rows * columns, rows, columns, d_from, d_to, d_affinity);
    for (int round = 0; round < rounds; round++) {
        launch(scale_rows, rows, rows, columns, d_affinity, d_v, d_u);
        launch(scale_columns, columns, rows, columns, d_affinity, d_u, d_v);
    }
    copy_out(d_u, d_v);

    return checksum(rows, [&](int i) { return 1e6 * u[i] * v[i % columns]; });
}
