#include "port.h"

__device__ float lower(float a, float b) {
    return a < b ? a : b;
}

__global__ void update(int n, const float *slowness, const float *arrival, float *next) {
    int id = thread_index();
    if (id >= (n - 2) * (n - 2))
        return;
    int y = 1 + id / (n - 2), x = 1 + id % (n - 2);
    int c = y * n + x;
    float a = lower(arrival[c - 1], arrival[c + 1]), b = lower(arrival[c - n], arrival[c + n]),
          s = slowness[c];
    float t =
        fabsf(a - b) >= s ? lower(a, b) + s : (a + b + sqrtf(2 * s * s - (a - b) * (a - b))) / 2;
    next[c] = lower(arrival[c], t);
}

double run_port() {
    int n = 640, sweeps = 300;
    auto slowness = allocate<float>(n * n);
    auto arrival = allocate<float>(n * n);
    auto next = allocate<float>(n * n);
    for (int c = 0; c < n * n; c++) {
        slowness[c] = 1 + 0.5 * sin(0.02 * (c / n)) + 0.2 * uniform();
        arrival[c] = next[c] = c % n % 160 == 80 && c / n % 160 == 80 ? 0 : 1000;
    }

    Mirror d_slowness(slowness, n * n);
    Mirror d_arrival(arrival, n * n);
    Mirror d_next(next, n * n);
    copy_in(d_slowness, d_arrival, d_next);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        launch(update, (n - 2) * (n - 2), n, d_slowness, d_arrival, d_next);
        std::swap(arrival, next);
        std::swap(d_arrival, d_next);
    }
    copy_out(d_arrival);

    return checksum(n * n, [&](int i) { return arrival[i]; });
}
