#include "port.h"

constexpr int nx = 196, ny = 164, nz = 60, steps = 15;

__device__ float limited(float flux, float slope) {
    float answer;
    answer = (flux * slope > 0 ? 0.0f : flux);
    return answer;
}

__global__ void laplacian(const float *__restrict__ metric, const float *__restrict__ u,
                          float *__restrict__ lap) {
    int id = thread_index();
    if (id >= nz * (ny - 2) * (nx - 2))
        return;
    int k = 1 + id / (nx - 2) / (ny - 2), j = 2 + id / (nx - 2) % (ny - 2), i = 2 + id % (nx - 2);
    lap[((k - 1) * ny + j - 1) * nx + i - 1] =
        metric[j - 1] *
            (u[((k - 1) * ny + j - 1) * nx + i - 2] - 2 * u[((k - 1) * ny + j - 1) * nx + i - 1] +
             u[((k - 1) * ny + j - 1) * nx + i]) +
        u[((k - 1) * ny + j - 2) * nx + i - 1] - 2 * u[((k - 1) * ny + j - 1) * nx + i - 1] +
        u[((k - 1) * ny + j) * nx + i - 1];
}

__global__ void smooth(const float *__restrict__ lap, const float *__restrict__ u,
                       float *__restrict__ v) {
    int id = thread_index();
    if (id >= nz * (ny - 4) * (nx - 4))
        return;
    int k = 1 + id / (nx - 4) / (ny - 4), j = 3 + id / (nx - 4) % (ny - 4), i = 3 + id % (nx - 4);
    float east, west, north, south;
    east = limited(lap[((k - 1) * ny + j - 1) * nx + i] - lap[((k - 1) * ny + j - 1) * nx + i - 1],
                   u[((k - 1) * ny + j - 1) * nx + i] - u[((k - 1) * ny + j - 1) * nx + i - 1]);
    west =
        limited(lap[((k - 1) * ny + j - 1) * nx + i - 1] - lap[((k - 1) * ny + j - 1) * nx + i - 2],
                u[((k - 1) * ny + j - 1) * nx + i - 1] - u[((k - 1) * ny + j - 1) * nx + i - 2]);
    north = limited(lap[((k - 1) * ny + j) * nx + i - 1] - lap[((k - 1) * ny + j - 1) * nx + i - 1],
                    u[((k - 1) * ny + j) * nx + i - 1] - u[((k - 1) * ny + j - 1) * nx + i - 1]);
    south =
        limited(lap[((k - 1) * ny + j - 1) * nx + i - 1] - lap[((k - 1) * ny + j - 2) * nx + i - 1],
                u[((k - 1) * ny + j - 1) * nx + i - 1] - u[((k - 1) * ny + j - 2) * nx + i - 1]);
    v[((k - 1) * ny + j - 1) * nx + i - 1] =
        u[((k - 1) * ny + j - 1) * nx + i - 1] - 0.01f * (east - west + north - south);
}

double run_port() {
    auto u = allocate<float>(nx * ny * nz);
    auto v = allocate<float>(nx * ny * nz);
    auto lap = allocate<float>(nx * ny * nz);
    auto metric = allocate<float>(ny);
    for (int j = 1; j <= ny; j++) {
        metric[j - 1] = 1 + 0.001f * j;
    }
    for (int k = 1; k <= nz; k++) {
        for (int j = 1; j <= ny; j++) {
            for (int i = 1; i <= nx; i++) {
                u[((k - 1) * ny + j - 1) * nx + i - 1] =
                    float(std::sin(0.2 * i) * std::cos(0.15 * j) + 0.2 * uniform());
                v[((k - 1) * ny + j - 1) * nx + i - 1] = u[((k - 1) * ny + j - 1) * nx + i - 1];
            }
        }
    }
    std::fill_n(lap, nx * ny * nz, 0);

    Mirror d_u(u, nx * ny * nz);
    Mirror d_v(v, nx * ny * nz);
    Mirror d_lap(lap, nx * ny * nz);
    Mirror d_metric(metric, ny);
    copy_in(d_metric, d_u, d_v, d_lap);
    for (int step = 1; step <= steps; step++) {
        launch(laplacian, nz * (ny - 2) * (nx - 2), d_metric, d_u, d_lap);
        launch(smooth, nz * (ny - 4) * (nx - 4), d_lap, d_u, d_v);
        launch(laplacian, nz * (ny - 2) * (nx - 2), d_metric, d_v, d_lap);
        launch(smooth, nz * (ny - 4) * (nx - 4), d_lap, d_v, d_u);
    }
    copy_out(d_u);

    return checksum(nx * ny * nz, [&](int i) { return u[i]; });
}
