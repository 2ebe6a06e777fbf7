// Shades a depth buffer by the horizon that each pixel sees in eight directions.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int directions = 8, samples = 4;

struct Step {
    int x, y;
};

static float depth_at(const float *depth, int w, int h, int x, int y) {
    return depth[std::min(std::max(y, 0), h - 1) * w + std::min(std::max(x, 0), w - 1)];
}

static void occlude(int w, int h, int reach, const std::vector<Step> &steps,
                    const std::vector<float> &depth, std::vector<float> &light) {
    for (int y = 0; y < h; y++) // kernel: occlude
        for (int x = 0; x < w; x++) {
            const float centre = depth[y * w + x];
            float blocked = 0;
            for (int d = 0; d < directions; d++) {
                float horizon = 0;
                for (int s = 1; s <= samples; s++) {
                    const int dx = steps[d].x * s * reach, dy = steps[d].y * s * reach;
                    const float rise = centre - depth_at(&depth[0], w, h, x + dx, y + dy);
                    horizon =
                        std::max(horizon, rise / std::sqrt(rise * rise + float(dx * dx + dy * dy)));
                }
                blocked += horizon;
            }
            light[y * w + x] *= 1 - blocked / directions;
        }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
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

    for (int reach = 1; reach <= scales; reach++)
        occlude(w, h, reach, steps, depth, light);

    double checksum = 0;
    for (int i = 0; i < w * h; i++) {
        double element = light[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
