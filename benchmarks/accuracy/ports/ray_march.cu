#include "port.h"

struct Point {
    float x, y, z;
};

__device__ float ring(Point p) {
    const float around = std::sqrt(p.x * p.x + p.z * p.z) - 0.9f;
    return std::sqrt(around * around + p.y * p.y) - 0.25f;
}

__device__ float scene(Point p) {
    const float nearest =
        ring({p.x - 4 * std::floor(p.x / 4) - 2, p.y - 0.5f, p.z - 4 * std::floor(p.z / 4) - 2});
    return nearest < p.y ? nearest : p.y;
}

__global__ void render(int width, int height, float *shade) {
    int id = thread_index();
    if (id >= height * width)
        return;
    int row = id / width, column = id % width;
    const float u = (column - 0.5f * width) / height, v = 0.2f - float(row) / height;
    const float scale = 1 / std::sqrt(u * u + v * v + 1);
    float t = 0;
    for (int step = 0; step < 96 && t < 40; step++) {
        const float gap = scene({t * scale * u, 2 + t * scale * v, t * scale});
        if (gap < 1e-3f)
            break;
        t += gap;
    }
    shade[row * width + column] *= std::exp(-0.1f * t);
}

double run_port() {
    const int width = 960, height = 540;
    std::vector<float> shade(width * height);
    for (int i = 0; i < width * height; i++)
        shade[i] = 0.5 + 0.5 * uniform();

    Mirror d_shade(shade);
    copy_in(d_shade);
    launch(render, height * width, width, height, d_shade);
    copy_out(d_shade);

    return checksum(width * height, [&](int i) { return shade[i]; });
}
