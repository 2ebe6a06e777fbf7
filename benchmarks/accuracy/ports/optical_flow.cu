#include "port.h"

typedef struct {
    float u, v;
} Flow;

__global__ void refine(int width, int height, const float *gx, const float *gy, const float *gt,
                       const Flow *old, Flow *flow) {
    int id = thread_index();
    if (id >= (height - 2) * (width - 2))
        return;
    int y = 1 + id / (width - 2), x = 1 + id % (width - 2);
    int c = y * width + x;
    float u = 0.25f * (old[c - 1].u + old[c + 1].u + old[c - width].u + old[c + width].u);
    float v = 0.25f * (old[c - 1].v + old[c + 1].v + old[c - width].v + old[c + width].v);
    float excess = (gx[c] * u + gy[c] * v + gt[c]) / (0.2f + gx[c] * gx[c] + gy[c] * gy[c]);
    flow[c].u = u - gx[c] * excess;
    flow[c].v = v - gy[c] * excess;
}

double run_port() {
    int width = 640, height = 480, rounds = 170, n = width * height;
    auto gx = allocate<float>(n);
    auto gy = allocate<float>(n);
    auto gt = allocate<float>(n);
    auto a = allocate<Flow>(n);
    auto b = allocate<Flow>(n);
    for (int i = 0; i < n; i++)
        gx[i] = uniform() - 0.5;
    for (int i = 0; i < n; i++)
        gy[i] = uniform() - 0.5;
    for (int i = 0; i < n; i++)
        gt[i] = 0.1 * uniform() - gx[i];

    Mirror d_gx(gx, n);
    Mirror d_gy(gy, n);
    Mirror d_gt(gt, n);
    Mirror d_a(a, n);
    Mirror d_b(b, n);
    copy_in(d_gx, d_gy, d_gt, d_a, d_b);
    for (int round = 0; round < rounds; round++) {
        launch(refine, (height - 2) * (width - 2), width, height, d_gx, d_gy, d_gt, d_a, d_b);
        launch(refine, (height - 2) * (width - 2), width, height, d_gx, d_gy, d_gt, d_b, d_a);
    }
    copy_out(d_a);

    return checksum(n, [&](int i) { return a[i].u + a[i].v; });
}
