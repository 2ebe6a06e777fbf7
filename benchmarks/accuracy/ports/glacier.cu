#include "port.h"

template <class T> __device__ T square(T x) {
    return x * x;
}

constexpr int nx = 160, ny = 120, steps = 4800;

__global__ void surface(const double *__restrict__ bed, const double *__restrict__ ice,
                        double *__restrict__ top) {
    int id = thread_index();
    if (id >= ny * nx)
        return;
    int j = 1 + id / nx, i = 1 + id % nx;
    top[(j - 1) * nx + i - 1] = bed[(j - 1) * nx + i - 1] + ice[(j - 1) * nx + i - 1];
}

__global__ void diffusivity(const double *__restrict__ ice, const double *__restrict__ top,
                            double *__restrict__ d) {
    int id = thread_index();
    if (id >= (ny - 1) * (nx - 1))
        return;
    int j = 1 + id / (nx - 1), i = 1 + id % (nx - 1);
    double h, sx, sy;
    h = (ice[(j - 1) * nx + i - 1] + ice[(j - 1) * nx + i] + ice[j * nx + i - 1] +
         ice[j * nx + i]) /
        4;
    sx = top[(j - 1) * nx + i] - top[(j - 1) * nx + i - 1] + top[j * nx + i] - top[j * nx + i - 1];
    sy = top[j * nx + i - 1] - top[(j - 1) * nx + i - 1] + top[j * nx + i] - top[(j - 1) * nx + i];
    d[(j - 1) * (nx - 1) + i - 1] = 0.5 * h * square(h * h) * (square(sx) + square(sy));
}

__global__ void thicken(const double *__restrict__ d, const double *__restrict__ top,
                        const double *__restrict__ snowfall, double *__restrict__ ice) {
    int id = thread_index();
    if (id >= (ny - 2) * (nx - 2))
        return;
    int j = 2 + id / (nx - 2), i = 2 + id % (nx - 2);
    double change;
    change = (d[(j - 1) * (nx - 1) + i - 1] + d[(j - 2) * (nx - 1) + i - 1]) *
                 (top[(j - 1) * nx + i] - top[(j - 1) * nx + i - 1]) -
             (d[(j - 1) * (nx - 1) + i - 2] + d[(j - 2) * (nx - 1) + i - 2]) *
                 (top[(j - 1) * nx + i - 1] - top[(j - 1) * nx + i - 2]) +
             (d[(j - 1) * (nx - 1) + i - 1] + d[(j - 1) * (nx - 1) + i - 2]) *
                 (top[j * nx + i - 1] - top[(j - 1) * nx + i - 1]) -
             (d[(j - 2) * (nx - 1) + i - 1] + d[(j - 2) * (nx - 1) + i - 2]) *
                 (top[(j - 1) * nx + i - 1] - top[(j - 2) * nx + i - 1]);
    ice[(j - 1) * nx + i - 1] =
        std::fmax(0.0, ice[(j - 1) * nx + i - 1] + change + snowfall[(j - 1) * nx + i - 1]);
}

double run_port() {
    auto bed = allocate<double>(nx * ny);
    auto ice = allocate<double>(nx * ny);
    auto top = allocate<double>(nx * ny);
    auto d = allocate<double>((nx - 1) * (ny - 1));
    auto snowfall = allocate<double>(nx * ny);
    for (int j = 1; j <= ny; j++) {
        for (int i = 1; i <= nx; i++) {
            bed[(j - 1) * nx + i - 1] =
                0.1 * std::sin(0.1 * i) * std::cos(0.13 * j) + 0.002 * uniform();
            ice[(j - 1) * nx + i - 1] =
                std::fmax(0.0, 1 - ((i - 80) * (i - 80) + (j - 60) * (j - 60)) / 2500.0);
            snowfall[(j - 1) * nx + i - 1] = 2e-5 * (ice[(j - 1) * nx + i - 1] - 0.3);
        }
    }

    Mirror d_bed(bed, nx * ny);
    Mirror d_ice(ice, nx * ny);
    Mirror d_top(top, nx * ny);
    Mirror d_d(d, (nx - 1) * (ny - 1));
    Mirror d_snowfall(snowfall, nx * ny);
    copy_in(d_bed, d_ice, d_snowfall);
    for (int step = 1; step <= steps; step++) {
        launch(surface, ny * nx, d_bed, d_ice, d_top);
        launch(diffusivity, (ny - 1) * (nx - 1), d_ice, d_top, d_d);
        launch(thicken, (ny - 2) * (nx - 2), d_d, d_top, d_snowfall, d_ice);
    }
    copy_out(d_ice);

    return checksum(nx * ny, [&](int i) { return ice[i]; });
}
