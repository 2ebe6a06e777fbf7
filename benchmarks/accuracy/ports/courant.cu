#include "port.h"

template <class T> __device__ T square(T x) {
    return x * x;
}

constexpr int nx = 128, ny = 96, nz = 64, steps = 100;

__global__ void fastest_wave(double *result, double gain, const double *__restrict__ q,
                             const double *__restrict__ width) {
    int id = thread_index();
    double rate = 0;
    if (id < nz * ny * nx) {
        int k = 1 + id / nx / ny, j = 1 + id / nx % ny, i = 1 + id % nx;
        double field, fast;
        field = gain * (square(q[((5 * nz + k - 1) * ny + j - 1) * nx + i - 1]) +
                        square(q[((6 * nz + k - 1) * ny + j - 1) * nx + i - 1]) +
                        square(q[((7 * nz + k - 1) * ny + j - 1) * nx + i - 1]));
        fast = std::sqrt((1.4 * q[((4 * nz + k - 1) * ny + j - 1) * nx + i - 1] + field) /
                         q[((k - 1) * ny + j - 1) * nx + i - 1]);
        rate =
            std::fmax(rate, (std::abs(q[((1 * nz + k - 1) * ny + j - 1) * nx + i - 1]) +
                             std::abs(q[((2 * nz + k - 1) * ny + j - 1) * nx + i - 1]) + 2 * fast) *
                                    nx +
                                (std::abs(q[((3 * nz + k - 1) * ny + j - 1) * nx + i - 1]) + fast) /
                                    width[k - 1]);
    }
    max_over_group(result, rate);
}

double run_port() {
    auto q = allocate<double>(nx * ny * nz * 8);
    auto width = allocate<double>(nz);
    auto dt = allocate<double>(steps);
    double rate;
    for (int m = 1; m <= 8; m++) {
        for (int k = 1; k <= nz; k++) {
            for (int j = 1; j <= ny; j++) {
                for (int i = 1; i <= nx; i++) {
                    q[(((m - 1) * nz + k - 1) * ny + j - 1) * nx + i - 1] =
                        uniform() + (m == 1 || m == 5 ? 0.5 : -0.5);
                }
            }
        }
    }
    for (int k = 1; k <= nz; k++) {
        width[k - 1] = 0.01 + 1e-4 * k;
    }

    Mirror d_q(q, nx * ny * nz * 8);
    Mirror d_width(width, nz);
    copy_in(d_q, d_width);
    for (int step = 1; step <= steps; step++) {
        rate = reduce(fastest_wave, nz * ny * nx, 1 + 0.02 * step, d_q, d_width);
        dt[step - 1] = 0.8 / rate;
    }

    return checksum(steps, [&](int i) { return dt[i]; });
}
