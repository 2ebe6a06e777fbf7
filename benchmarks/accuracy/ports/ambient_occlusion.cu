#include "port.h"

template <class T> __device__ T greater(T a, T b) {
    return a < b ? b : a;
}

template <class T> __device__ T lesser(T a, T b) {
    return b < a ? b : a;
}

constexpr int directions = 8, samples = 4;

struct Step {
    int x, y;
};

__device__ float depth_at(const float *depth, int w, int h, int x, int y) {
    return depth[lesser(greater(y, 0), h - 1) * w + lesser(greater(x, 0), w - 1)];
}

__global__ void occlude(int w, int h, int reach, const Step *steps, const float *depth,
                        float *light) {
    int id = thread_index();
    if (id >= h * w)
        return;
    int y = id / w, x = id % w;
    const float centre = depth[y * w + x];
    float blocked = 0;
    for (int d = 0; d < directions; d++) {
        float horizon = 0;
        for (int s = 1; s <= samples; s++) {
            const int dx = steps[d].x * s * reach, dy = steps[d].y * s * reach;
            const float rise = centre - depth_at(&depth[0], w, h, x + dx, y + dy);
            horizon = greater(horizon, rise / std::sqrt(rise * rise + float(dx * dx + dy * dy)));
        }
        blocked += horizon;
    }
    light[y * w + x] *= 1 - blocked / directions;
}

double run_port() {
    const int w = 1280, h = 720, scales = 3;
    std::vector<Step> steps(directions);
    std::vector<float> depth(w * h);
    std::vector<float> light(w * h);
    for (int d = 0; d < directions; d++)
        steps[d] = {int(1.5 * std::cos(0.785398 * d)), int(1.5 * std::sin(0.785398 * d))};
    for (int i = 0; i < w * h; i++) {
        depth[i] = 100 + 12 * ((i % w / 70 + i / w / 50) % 3) + uniform();
        light[i] = 1;
    }

    Mirror d_steps(steps);
    Mirror d_depth(depth);
    Mirror d_light(light);
    copy_in(d_steps, d_depth, d_light);
    for (int reach = 1; reach <= scales; reach++)
        launch(occlude, h * w, w, h, reach, d_steps, d_depth, d_light);
    copy_out(d_light);

    return checksum(w * h, [&](int i) { return light[i]; });
}
