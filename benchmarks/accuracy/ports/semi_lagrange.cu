#include "port.h"

constexpr int nx = 360, ny = 180, nz = 40, steps = 8;

__global__ void advect(const float *__restrict__ u, const float *__restrict__ v,
                       const float *__restrict__ old, float *__restrict__ next) {
    int id = thread_index();
    if (id >= nz * ny * nx)
        return;
    int k = id / (ny * nx), j = id / nx % ny, i = id % nx;
    float x = (i + nx) - u[id], y = (j + ny) - v[id];
    int west = int(x) % nx, east = (int(x) + 1) % nx;
    int south = (k * ny + int(y) % ny) * nx, north = (k * ny + (int(y) + 1) % ny) * nx;
    x -= int(x);
    y -= int(y);
    next[id] = (1 - y) * ((1 - x) * old[south + west] + x * old[south + east]) +
               y * ((1 - x) * old[north + west] + x * old[north + east]);
}

double run_port() {
    auto u = allocate<float>(nx * ny * nz);
    auto v = allocate<float>(nx * ny * nz);
    auto a = allocate<float>(nx * ny * nz);
    auto b = allocate<float>(nx * ny * nz);
    for (int i = 0; i < nx * ny * nz; i++)
        u[i] = 0.05 * (i / nx % ny + 1) + uniform();
    for (int i = 0; i < nx * ny * nz; i++)
        v[i] = 0.01 * (i % nx + 1) - 2 * uniform();
    for (int i = 0; i < nx * ny * nz; i++)
        a[i] = uniform();

    Mirror d_u(u, nx * ny * nz);
    Mirror d_v(v, nx * ny * nz);
    Mirror d_a(a, nx * ny * nz);
    Mirror d_b(b, nx * ny * nz);
    copy_in(d_u, d_v, d_a);
    for (int step = 0; step < steps; step++) {
        launch(advect, nz * ny * nx, d_u, d_v, d_a, d_b);
        launch(advect, nz * ny * nx, d_u, d_v, d_b, d_a);
    }
    copy_out(d_a);

    return checksum(nx * ny * nz, [&](int i) { return a[i]; });
}
