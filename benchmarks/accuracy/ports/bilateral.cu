#include "port.h"

__device__ int clamped(int i, int size) {
    return i < 0 ? 0 : i >= size ? size - 1 : i;
}

__global__ void smooth(int width, int height, int radius, const float *by_distance,
                       const float *by_contrast, const uint16_t *in, uint16_t *out) {
    int id = thread_index();
    if (id >= height * width)
        return;
    int y = id / width, x = id % width;
    const int centre = in[y * width + x];
    float total = 0, weights = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            const int value = in[clamped(y + dy, height) * width + clamped(x + dx, width)];
            const float weight = by_distance[dy * dy + dx * dx] *
                                 by_contrast[value > centre ? value - centre : centre - value];
            total += weight * value;
            weights += weight;
        }
    out[y * width + x] = uint16_t(total / weights + 0.5f);
}

double run_port() {
    const int radius = 4, width = 1280, height = 720;
    std::vector<float> by_distance(2 * radius * radius + 1), by_contrast(4096);
    std::vector<uint16_t> noisy(width * height), clean(width * height);
    for (int i = 0; i < 2 * radius * radius + 1; i++)
        by_distance[i] = std::exp(-0.1 * i);
    for (int i = 0; i < 4096; i++)
        by_contrast[i] = 1 / (1 + 1e-4 * i * i);
    for (int i = 0; i < width * height; i++)
        noisy[i] = 2 * (i % width) + 400 * uniform();

    Mirror d_by_distance(by_distance);
    Mirror d_by_contrast(by_contrast);
    Mirror d_noisy(noisy);
    Mirror d_clean(clean);
    copy_in(d_by_distance, d_by_contrast, d_noisy);
    launch(smooth, height * width, width, height, radius, d_by_distance, d_by_contrast, d_noisy,
           d_clean);
    copy_out(d_clean);

    return checksum(width * height, [&](int i) { return clean[i]; });
}
