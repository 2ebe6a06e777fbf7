#include "port.h"

#define RADIUS 4

__global__ void propagate(int n, const float *__restrict__ weight, const float *__restrict__ speed,
                          const float *__restrict__ now, float *__restrict__ next) {
    int id = thread_index();
    if (id >= (n - 2 * RADIUS) * (n - 2 * RADIUS) * (n - 2 * RADIUS))
        return;
    int z = RADIUS + id / ((n - 2 * RADIUS) * (n - 2 * RADIUS)),
        y = RADIUS + id / (n - 2 * RADIUS) % (n - 2 * RADIUS), x = RADIUS + id % (n - 2 * RADIUS);
    int c = (z * n + y) * n + x;
    float curvature = 3 * weight[0] * now[c];
    for (int r = 1; r <= RADIUS; r++)
        curvature += weight[r] * (now[c - r] + now[c + r] + now[c - r * n] + now[c + r * n] +
                                  now[c - r * n * n] + now[c + r * n * n]);
    next[c] = 2 * now[c] - next[c] + speed[c] * curvature;
}

double run_port() {
    int n = 168, steps = 4;
    const float differences[] = {-2.847222f, 1.6f, -0.2f, 0.025397f, -0.001786f};
    auto weight = allocate<float>(RADIUS + 1);
    auto speed = allocate<float>(n * n * n);
    auto a = allocate<float>(n * n * n);
    auto b = allocate<float>(n * n * n);
    for (int i = 0; i < RADIUS + 1; i++)
        weight[i] = differences[i];
    for (int i = 0; i < n * n * n; i++)
        speed[i] = 0.05 + 0.05 * uniform();
    for (int i = 0; i < n * n * n; i++)
        a[i] = b[i] = uniform();

    Mirror d_weight(weight, RADIUS + 1);
    Mirror d_speed(speed, n * n * n);
    Mirror d_a(a, n * n * n);
    Mirror d_b(b, n * n * n);
    copy_in(d_weight, d_speed, d_a, d_b);
    for (int step = 0; step < steps; step++) {
        launch(propagate, (n - 2 * RADIUS) * (n - 2 * RADIUS) * (n - 2 * RADIUS), n, d_weight,
               d_speed, d_a, d_b);
        launch(propagate, (n - 2 * RADIUS) * (n - 2 * RADIUS) * (n - 2 * RADIUS), n, d_weight,
               d_speed, d_b, d_a);
    }
    copy_out(d_a);

    return checksum(n * n * n, [&](int i) { return a[i]; });
}
